// Whatever a file holds, the reader ends, and gives sane zones or a GpuTracerError.
const fs = require('node:fs');
const path = require('node:path');
const fc = require('fast-check');
const { GpuTracerError, readTrace } = require('../..');
const { temporaryDirectory } = require('../support/process');
const { parameters } = require('../support/property-parameters');
const { CHUNK_HEADER_BYTES, RECORD_HEADER_BYTES, makeRecord, recordsOf, sampleTrace } = require('./sample');

const file = path.join(temporaryDirectory(), 'fuzzed.gputrace');

let sample;
beforeAll(async () => {
  sample = await sampleTrace();
});

const place = fc.noBias(fc.nat());
const edit = fc.record({
  at: place,
  remove: fc.constantFrom(0, 1, 1, 1, 2, 8, 100),
  insert: fc.oneof(
    fc.array(fc.nat(255), { minLength: 1, maxLength: 1 }),
    fc.array(fc.nat(255), { maxLength: 8 }),
    // Zeros, and the longest numbers of each width.
    fc
      .nat(9)
      .chain((length) =>
        fc.constantFrom(Array(length).fill(0), Array(length).fill(0xff), [...Array(length).fill(0xff), 0x7f]),
      ),
  ),
});

function apply(bytes, { at, remove, insert }) {
  const from = at % (bytes.length + 1);
  return Buffer.concat([bytes.subarray(0, from), Buffer.from(insert), bytes.subarray(from + remove)]);
}

const sane = (zone) =>
  typeof zone.name === 'string' &&
  [zone.durationNs, zone.busyNs].every((ns) => Number.isFinite(ns) && ns >= 0) &&
  zone.endNs >= zone.startNs;

async function expectSurvives(bytes) {
  fs.writeFileSync(file, bytes);
  try {
    for await (const batch of readTrace(file)) {
      expect([...batch].filter((zone) => !sane(zone))).toEqual([]);
      expect(JSON.stringify(batch.summary())).not.toContain(':null');
    }
  } catch (error) {
    if (!(error instanceof GpuTracerError)) throw error;
  }
}

test('edits to the bytes of a file', () =>
  fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 5 }), (edits) =>
      expectSurvives(edits.reduce(apply, sample)),
    ),
    parameters(1500),
  ));

test('records that are edited, repeated, moved or of another type, under sound checksums', () => {
  const original = recordsOf(sample).map(({ type, from, to }) => ({
    type,
    payload: sample.subarray(from + RECORD_HEADER_BYTES, to),
  }));
  const change = fc.record({
    index: place,
    to: place,
    action: fc.constantFrom('edit', 'edit', 'edit', 'edit', 'repeat', 'move', 'remove', 'retype'),
    edit,
  });
  const property = fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 6 }), (changes) => {
    const records = [...original];
    for (const { index, to, action, edit } of changes) {
      const at = index % records.length;
      const record = records[at];
      if (action === 'edit') records[at] = { ...record, payload: apply(record.payload, edit) };
      if (action === 'retype') records[at] = { ...record, type: to % 25 };
      if (action === 'move' || action === 'remove') records.splice(at, 1);
      if (action === 'move' || action === 'repeat') records.splice(to % records.length, 0, record);
    }
    const rebuilt = records.map(({ type, payload }) => makeRecord(type, payload));
    return expectSurvives(Buffer.concat([sample.subarray(0, CHUNK_HEADER_BYTES), ...rebuilt]));
  });
  return fc.assert(property, parameters(1500));
});
