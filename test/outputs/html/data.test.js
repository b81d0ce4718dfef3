// What the exporter puts into an HTML report. These tests need no browser.
const fs = require('node:fs');
const path = require('node:path');
const fc = require('fast-check');
const { FrameSamples } = require('../../../dist/outputs/html/frame-samples');
const { Rows } = require('../../../dist/outputs/html/rows');
const { SpanReader, StoredSpan } = require('../../../dist/outputs/html/span-codec');
const { writeKernelTrace, writeSampledTrace } = require('../../support/outputs/kernels');
const { dataOf, writeReport } = require('../../support/outputs/report');
const { writeTrace } = require('../../support/outputs/trace-writer');
const { writeLongTrace } = require('../../support/outputs/traces');
const { runCli, temporaryDirectory } = require('../../support/process');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const exported = async (trace, options) => dataOf(fs.readFileSync(await writeReport(trace, options), 'utf8'));
const report = async (...args) => (await runCli(['report', ...args])).stdout;

const FIGURES = 'name kind count timed intervalNs totalNs netNs share medianNs p95Ns minNs maxNs'.split(' ');
const figuresOf = (rows) => rows.map((row) => JSON.stringify(row, FIGURES)).sort();

test.each([
  ['kernels', writeKernelTrace(file('kernels')), []],
  [
    'a part of many frames, with a filter',
    writeLongTrace(file('long'), 20_000),
    ['--filter=o', '--from=frame:9'],
  ],
  ['untimed work', writeSampledTrace(file('sampled')), []],
])('every table has the figures of the terminal: %s', async (_, trace, flags) => {
  const { groupings, firstGrouping } = dataOf(
    await report(trace, '--format=html', '--by=zone,shape', ...flags),
  );
  expect(groupings.map(({ by }) => by)).toEqual([
    'name',
    'kernel',
    'shape',
    'position',
    'zone',
    'line',
    'zone,shape',
  ]);
  expect(groupings[firstGrouping].by).toBe('zone,shape');
  for (const { by, rows } of groupings) {
    const { zones } = JSON.parse(await report(trace, '--format=json', `--by=${by}`, ...flags));
    expect(zones.length).toBeGreaterThan(0);
    expect([by, figuresOf(rows)]).toEqual([by, figuresOf(zones)]);
  }
});

test('with untimed work, a self time that would hold it is left out', async () => {
  const { groupings, flames, lacks } = await exported(file('sampled'));
  expect(groupings[0].rows.filter(({ selfNs }) => selfNs === undefined).map(({ name }) => name)).toEqual([
    'submit',
    'token',
  ]);
  expect([flames[0].estimated, lacks.untimed]).toEqual([true, true]);
});

test('a table with very many rows is left out with advice, unless it was asked for', async () => {
  const trace = writeTrace(file('shapes'), (addProcess) => {
    const app = addProcess();
    for (let i = 0; i < 11_000; i++) {
      const times = { start: 10 * i, end: 10 * i + 10 };
      app.submit({ ...times, zones: [{ name: 'blur', groups: [i + 1, 1, 1], ...times }] });
    }
  });
  const shapesOf = async (options) =>
    (await exported(trace, options)).groupings.find(({ by }) => by === 'shape');
  expect(await shapesOf()).toMatchObject({ rows: [], notes: [expect.stringContaining('--by shape')] });
  expect((await shapesOf({ by: ['shape'] })).rows).toHaveLength(11_000);
});

test('in two traces of the same pid, each finding links to its own queue and frames', async () => {
  const traces = [1, 2].map((scale) =>
    writeTrace(file(`scaled ${scale}`), (addProcess) => {
      const app = addProcess();
      for (let i = 0; i < 4; i++) {
        app.frame(scale * i * 1e6);
        app.submit({ start: scale * i * 1e6, end: scale * i * 1e6 + 1e5 });
      }
    }),
  );
  const { findings, tracks } = await exported(traces);
  const targets = (label) =>
    findings.flatMap(({ links: [link] }) => (link?.label.startsWith(label) ? [link.target] : []));
  expect(targets('Gap').map(({ place }) => tracks[place.track].process)).toEqual([0, 1]);
  expect(targets('Frame').map(({ process }) => process)).toEqual([0, 1]);
});

function readBack(row) {
  const reader = new SpanReader();
  reader.bytes = Buffer.concat(row.finish());
  reader.beginRow(row.firstNs);
  return Array.from({ length: row.length }, () => ({ ...reader.read() }));
}

const someSpans = fc
  .array(fc.tuple(fc.nat(2 ** 31 - 1), fc.nat(5000), fc.nat(5000), fc.nat(3), fc.boolean()), {
    minLength: 1,
    maxLength: 300,
    size: 'max',
  })
  .map((tuples) => {
    let endNs = -(2 ** 40);
    return tuples.map(([gapNs, selfNs, othersNs, frame, hasNetTime]) => {
      const startNs = endNs + (hasNetTime ? gapNs * 64 : 0);
      endNs = startNs + selfNs + othersNs + frame;
      return Object.assign(new StoredSpan().set(startNs, endNs, selfNs), {
        othersNs,
        frame,
        idleNs: frame,
        hasNetTime,
        timestampNs: frame,
        labelsNs: frame,
      });
    });
  });

function stored(spans, maxSpans) {
  const rows = new Rows(maxSpans);
  const row = rows.create();
  for (const span of spans) rows.add(row, span);
  return readBack(row);
}

test('spans are read back as they were stored', () => {
  fc.assert(
    fc.property(
      someSpans,
      (spans) => void expect(stored(spans, Infinity)).toEqual(spans.map((span) => ({ ...span }))),
    ),
  );
});

test('merging spans keeps their number, their ends and the time that they cover', () => {
  const summary = (spans) => ({
    count: spans.reduce((sum, { count }) => sum + count, 0),
    coveredNs: spans.reduce(
      (sum, { startNs, endNs, count, idleNs }) => sum + endNs - startNs - (count > 1 ? idleNs : 0),
      0,
    ),
    ends: [spans[0].startNs, spans.at(-1).endNs],
  });
  fc.assert(
    fc.property(someSpans, (spans) => {
      const merged = stored(spans, 20);
      expect(merged.length).toBeLessThanOrEqual(21);
      expect(summary(merged)).toEqual(summary(spans));
    }),
  );
});

test('of very many frames, the slowest are kept', () => {
  const samples = new FrameSamples();
  for (let number = 1; number <= 210_000; number++)
    samples.add({
      number,
      startNs: number,
      intervalNs: number % 70_001 ? 10 : 99,
      gpuNs: number === 5 ? 50 : 1,
    });
  const { count, numbers } = samples.toData(0, 0, true);
  expect([count, numbers.length]).toEqual([210_000, 26_250]);
  expect(numbers).toEqual(expect.arrayContaining([5, 70_001, 140_002]));
});
