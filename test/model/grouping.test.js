const path = require('node:path');
const { Overview } = require('../../dist/analysis/overview');
const { readBatches } = require('../../dist/decode/read-trace');
const { KINDS } = require('../../dist/format/records');
const { byName } = require('../../dist/model/grouping');
const { isAutomaticScope, isGpuWork, isKernel, kindNamed } = require('../../dist/model/kinds');
const { writeTrace } = require('../support/outputs/trace-writer');
const { temporaryDirectory } = require('../support/process');

const trace = writeTrace(path.join(temporaryDirectory(), 'groups.gputrace'), (addProcess) => {
  const zones = [
    { name: 'blur.x', start: 100, end: 110 },
    { name: 'blur.y', start: 110, end: 130 },
    { name: 'blur.y', kind: 'copy', start: 130, end: 135 },
    { name: 'sharpen', start: 140, end: 180 },
  ];
  addProcess().submit({ start: 100, end: 200, zones });
});

async function rowsBy(key) {
  const overview = new Overview(key);
  for await (const batch of readBatches(trace)) overview.add(batch);
  return overview.report().zones.map(({ name, kind, count, totalNs }) => [name, kind, count, totalNs]);
}

test('by default, a report has a row for each name and kind', async () => {
  expect(await rowsBy(undefined)).toEqual([
    ['submit', 'submit', 1, 100],
    ['sharpen', 'dispatch', 1, 40],
    ['blur.y', 'dispatch', 1, 20],
    ['blur.x', 'dispatch', 1, 10],
    ['blur.y', 'copy', 1, 5],
  ]);
});

test('another key merges rows and leaves zones out, and kinds stay apart', async () => {
  expect(await rowsBy((...zone) => /^(\w+)\./.exec(byName(...zone))?.[1])).toEqual([
    ['blur', 'dispatch', 2, 30],
    ['blur', 'copy', 1, 5],
  ]);
});

test.each([
  ['GPU work', isGpuWork, ['dispatch', 'copy', 'renderPass', 'draw']],
  ['kernels', isKernel, ['dispatch', 'copy', 'renderPass']],
  ['automatic scopes', isAutomaticScope, ['submit', 'barrier']],
])('the kinds that are %s', (_, predicate, expected) => {
  expect([...KINDS, 'unknown'].filter((name) => predicate(kindNamed(name)))).toEqual(expected);
});
