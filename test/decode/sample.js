// A real trace that holds most kinds of record, and the means to take it apart.
const { runProgram } = require('../support/program');

const CHUNK_HEADER_BYTES = 24;
const RECORD_HEADER_BYTES = 8;

function sampleTrace() {
  return runProgram(async ({ open, directory, require }) => {
    const output = `${directory}/sample.gputrace`;
    const { gpu, tracer, queue, finish } = open({ detail: 'dispatch', output });
    for (let round = 1; round <= 3; round++) {
      queue.beginLabel('frame');
      tracer.zone('window', () =>
        gpu.run((commands) =>
          commands
            .beginLabel('label')
            .timed('zone', 100 * round)
            .barrier()
            .fill(64)
            .endLabel(),
        ),
      );
      queue.endLabel();
      gpu.queue(0, 1).submit([gpu.record((commands) => commands.dispatch(round, 1, 'other'))]);
      tracer.frame();
      await tracer.flush();
    }
    await finish();
    return require('node:fs').readFileSync(output);
  });
}

/** `{ type, from, to }` for each record of a sound trace, as docs/reference/trace-format.md lays them out. */
function recordsOf(bytes) {
  const records = [];
  for (let from = 0; from < bytes.length;) {
    if (bytes.toString('latin1', from, from + 8) === 'GPUTRACE') {
      from += CHUNK_HEADER_BYTES;
      continue;
    }
    const to = from + RECORD_HEADER_BYTES + bytes.readUIntLE(from + 1, 3);
    records.push({ type: bytes[from], from, to });
    from = to;
  }
  return records;
}

function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** A record with a sound checksum, whatever it holds. */
function makeRecord(type, payload) {
  const header = Buffer.alloc(RECORD_HEADER_BYTES);
  header.writeUInt32LE((type | (payload.length << 8)) >>> 0);
  header.writeUInt32LE(crc32(Buffer.concat([header.subarray(0, 4), payload])), 4);
  return Buffer.concat([header, payload]);
}

module.exports = { CHUNK_HEADER_BYTES, RECORD_HEADER_BYTES, makeRecord, recordsOf, sampleTrace };
