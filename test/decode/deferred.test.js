// Zones that are decoded only when they are read must be the same as those that are decoded at once.
const fs = require('node:fs');
const path = require('node:path');
const fc = require('fast-check');
const { BatchBuilder } = require('../../dist/decode/batch-builder');
const { ProcessDecoder } = require('../../dist/decode/process-decoder');
const { isDeferred } = require('../../dist/model/columns');
const { RetainedZones } = require('../../dist/tracer/retained-zones');
const { writeTrace } = require('../support/outputs/trace-writer');
const { temporaryDirectory } = require('../support/process');
const { parameters } = require('../support/property-parameters');
const { RECORD_HEADER_BYTES, recordsOf } = require('./sample');

const file = path.join(temporaryDirectory(), 'deferred.gputrace');

/** Decodes the file as a tracer does that keeps `limit` zones, and takes a batch at the end. */
function decode(defers, limit = Infinity) {
  const bytes = fs.readFileSync(file);
  const out = Object.assign(new BatchBuilder(), { defers });
  const [decoder, retained] = [new ProcessDecoder(out), new RetainedZones(out, limit)];
  for (const { type, from, to } of recordsOf(bytes)) {
    decoder.record(type, bytes, from + RECORD_HEADER_BYTES, to);
    retained.add(out.take());
  }
  return { batch: retained.take(), delivered: out.delivered, retained };
}

/** Every column of every row, and every count. */
function contentsOf({ batch, delivered }) {
  const { length, dropped, evicted, warnings } = batch;
  const rows = batch.countedSlices.flatMap(({ columns, from, to }) =>
    Array.from({ length: to - from }, (_, i) =>
      Object.entries(columns)
        .filter(([, column]) => ArrayBuffer.isView(column))
        .map(([name, column]) => `${name} ${column[(name === 'groups' ? 3 : 1) * (from + i)]}`)
        .join(),
    ),
  );
  return { length, dropped, evicted, warnings, delivered, rows };
}

const step = fc.record({
  action: fc.constantFrom('begin', 'begin', 'end', 'end', 'end'),
  kind: fc.constantFrom('dispatch', 'dispatch', 'barrier', 'label', 'copy', 'zone', 'owner'),
  ns: fc.constantFrom(0, 3, 700, 5000),
  sampled: fc.boolean(),
  attributes: fc.constantFrom(undefined, undefined, { overlaps: 1 }, { bytes: 64 }),
});
const submission = fc.record({
  steps: fc.array(step, { minLength: 50, maxLength: 70 }),
  chance: fc.constantFrom(undefined, 1000),
  flaw: fc.constantFrom('', '', '', '', 'backwards', 'dropped', 'unended', 'crossed', 'end not sampled'),
  flawAt: fc.nat(49),
});

function eventsOf({ steps, chance, flaw, flawAt }, start, window) {
  const [events, open] = [[], []];
  let at = start;
  const end = (zone, sampled = zone.sampled) => events.push({ end: zone, at: sampled ? at : undefined });
  steps.forEach(({ action, kind, ns, sampled, attributes }, i) => {
    const flawed = i === flawAt && flaw;
    at += flawed === 'backwards' ? -900 : ns;
    if (action === 'end' && open.length > 0) {
      const zone = flawed === 'crossed' ? open.shift() : open.pop();
      return end(zone, zone.sampled && !(chance && flawed === 'end not sampled'));
    }
    const zone = {
      name: kind,
      kind,
      sampled: sampled || !chance,
      attributes,
      groups: kind === 'dispatch' ? [i, 1, 1] : undefined,
    };
    if (kind === 'owner')
      Object.assign(zone, { kind: 'zone', window, sampled: true, attributes: { encodedWork: 1 } });
    if (flawed === 'dropped') zone.attributes = { untimedReason: 1 };
    events.push({ begin: zone, at: zone.sampled ? at : undefined });
    open.push(zone);
  });
  for (const zone of open.slice(flaw === 'unended' ? 1 : 0).reverse()) end(zone);
  return { events, end: Math.max(at, start) + 1000 };
}

test('any events give the same rows, counts and windows, whatever is evicted', () => {
  let deferred = 0;
  const property = fc.property(
    fc.array(submission, { minLength: 1, maxLength: 5 }),
    fc.constantFrom('zones', 'dispatch'),
    fc.oneof(fc.constant(Infinity), fc.nat(150)),
    (submissions, detail, limit) => {
      writeTrace(file, (addProcess) => {
        const process = addProcess({ detail, timestampCost: 500 });
        const [outer, inner] = [process.beginWindow('outer', 0), process.beginWindow('inner', 0)];
        let start = 1000;
        for (const each of submissions) {
          const { events, end } = eventsOf(each, start, outer);
          process.submit({ start, end, events, chance: each.chance });
          start = end + 2000;
        }
        process.endWindow(inner, start, { encodedWork: 1 });
        process.endWindow(outer, start, { encodedWork: 1 });
      });
      const late = decode(true, limit);
      deferred += late.batch.parts.filter(isDeferred).length;
      expect(contentsOf(late)).toEqual(contentsOf(decode(false, limit)));
    },
  );
  fc.assert(property, parameters(300));
  expect(deferred).toBeGreaterThan(30);
});

test('counts need no rows, and reading the rows is noticed', () => {
  const zones = Array.from({ length: 100 }, (_, i) => ({ name: 'step', start: 10 * i, end: 10 * i + 5 }));
  writeTrace(file, (addProcess) => addProcess().submit({ start: 0, end: 1000, zones }));
  const { batch, retained } = decode(true);
  expect(batch.parts.filter(isDeferred)).toMatchObject([{ zones: 100 }]);
  expect([batch.length, retained.areRead]).toEqual([101, false]);
  expect([[...batch].length, retained.areRead]).toEqual([101, true]);
  expect([...batch]).toEqual([...decode(false).batch]);
});
