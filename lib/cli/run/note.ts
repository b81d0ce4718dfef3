import { randomBytes } from 'node:crypto';
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { hostname } from 'node:os';
import { say } from '../../util/write';
import { crc32 } from '../../format/crc32';
import { CHUNK_MAGIC, FORMAT_VERSION, MAX_TEXT_BYTES, RecordType } from '../../format/records';
import { RUN_TRACE_VARIABLE } from '../../sources/native/load';

function fixed(value: bigint | number, bytes: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, bytes);
}

function number(value: number): Buffer {
  return value < 0x80
    ? Buffer.of(value)
    : Buffer.concat([Buffer.of((value & 0x7f) | 0x80), number(value >>> 7)]);
}

function text(value: string): Buffer {
  const bytes = Buffer.from(value).subarray(0, MAX_TEXT_BYTES);
  return Buffer.concat([number(bytes.length), bytes]);
}

const checksum = (bytes: Buffer): Buffer => fixed(crc32(bytes, 0, bytes.length), 4);

function record(type: RecordType, ...fields: Buffer[]): Buffer {
  const body = Buffer.concat(fields);
  const start = Buffer.concat([Buffer.of(type), fixed(body.length, 3)]);
  return Buffer.concat([start, checksum(Buffer.concat([start, body])), body]);
}

/** Has the summary of the `gpu-tracer run` around this process give a warning. */
export function noteInRunTrace(warning: string): void {
  const header = Buffer.concat([Buffer.from(CHUNK_MAGIC), fixed(FORMAT_VERSION, 4), randomBytes(8)]);
  const [nowNs, wallNs] = [fixed(process.hrtime.bigint(), 8), fixed(BigInt(Date.now()) * 1_000_000n, 8)];
  const chunk = Buffer.concat([
    header,
    checksum(header),
    record(
      RecordType.Process,
      number(process.pid),
      text(process.argv.join(' ')),
      text(hostname()),
      nowNs,
      wallNs,
    ),
    record(RecordType.Warning, text(warning)),
    record(RecordType.End, nowNs),
  ]);
  try {
    const file = openSync(process.env[RUN_TRACE_VARIABLE]!, constants.O_WRONLY | constants.O_APPEND);
    writeSync(file, chunk);
    closeSync(file);
  } catch {
    say(warning);
  }
}
