const path = require('node:path');
const { readBatches } = require('../../dist/decode/read-trace');
const { ConsolePrinter } = require('../../dist/outputs/console');
const { CsvExporter } = require('../../dist/outputs/csv');
const { formatDuration, printable } = require('../../dist/util/text');
const { parseCsv } = require('../support/outputs/csv');
const { exportTraces, writeVariedTrace, zonesOf } = require('../support/outputs/traces');
const { temporaryDirectory } = require('../support/process');

const varied = writeVariedTrace(path.join(temporaryDirectory(), 'varied.gputrace'));

test('the CSV has a row for each zone, with exact times, and no cell that is a formula', async () => {
  const rows = parseCsv(`${(await exportTraces(varied, (...given) => new CsvExporter(...given))).bytes}`);
  const expected = (await zonesOf(varied)).map(({ name, source, groups, parentId, ...zone }) => ({
    ...Object.fromEntries(Object.entries(zone).map(([key, value]) => [key, `${value}`])),
    name: ['=1+1', '@SUM(A1)'].includes(name) ? `'${name}` : name,
    parentId: `${parentId ?? ''}`,
    groupsY: `${groups?.[1] ?? ''}`,
    file: source?.file ?? '',
    line: `${source?.line ?? ''}`,
  }));
  expect(rows).toMatchObject(expected);
});

test('the console shows zones nested under their queue, with their times', async () => {
  let text = '';
  const printer = new ConsolePrinter((bytes) => (text += Buffer.from(bytes)));
  for await (const batch of readBatches(varied)) printer.add(batch);
  const lines = text.split('\n');
  expect(lines.slice(0, 8)).toEqual([
    'main (pid 100)',
    '   0.000010 s    10.0 s  request  (busy 41.9 µs)',
    '   0.000010 s   40.0 µs    step',
    '   0.000010 s   40.0 µs      submit',
    '   0.000010 s   30.0 µs        pass  (label)',
    '   0.000010 s   12.3 µs          blur  (dispatch, 64x2x1)',
    '   0.000022 s      0 ns          empty  (dispatch)',
    '   0.000022 s   17.7 µs          sharpen  (dispatch)',
  ]);
  expect(lines.filter((line) => /^\S/.test(line))).toEqual([
    'main (pid 100)',
    'main (pid 200)',
    'copy (pid 100)',
  ]);
  expect(lines).toHaveLength((await zonesOf(varied)).length + 4);
  expect(lines.filter((line) => /[\p{Cc}\u202e]/u.test(line) || line.length > 200)).toEqual([]);
});

test.each([
  [0, '0 ns'],
  [999, '999 ns'],
  [1000, '1.00 µs'],
  [9996, '10.0 µs'],
  [999_600, '1.00 ms'],
  [3600e9, '3600 s'],
])('%d ns reads as %s', (ns, text) => expect(formatDuration(ns)).toBe(text));

test('a name is cut between characters, never within one', () => {
  expect(printable('🔥🔥🔥', 3)).toBe('🔥🔥🔥');
  expect(printable('🔥🔥🔥🔥', 3)).toBe('🔥🔥…');
});
