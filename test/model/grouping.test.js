const path = require('node:path');
const { readBatches } = require('../../dist/decode/read-trace');
const { KINDS } = require('../../dist/format/records');
const { byName, ZoneGroups } = require('../../dist/model/grouping');
const { isAutomaticScope, isGpuWork, isOutermostWork, isNamedScope, kindNamed } = require('../../dist/model/kinds');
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
  const groups = new ZoneGroups(key, (name, kind) => ({
    figures: [name, KINDS[kind], 0, 0],
    addZone(_, columns, row) {
      this.figures[2]++;
      this.figures[3] += columns.busyNs[row];
    },
  }));
  for await (const batch of readBatches(trace)) groups.add(batch);
  return groups
    .list()
    .map(({ figures }) => figures)
    .sort((a, b) => b[3] - a[3]);
}

test('by name, there is a group for each name and kind', async () => {
  expect(await rowsBy(byName)).toEqual([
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
  ['kernels', isOutermostWork, ['dispatch', 'copy', 'renderPass']],
  ['named scopes', isNamedScope, ['zone', 'label']],
  ['automatic scopes', isAutomaticScope, ['submit', 'barrier']],
])('the kinds that are %s', (_, predicate, expected) => {
  expect([...KINDS, 'unknown'].filter((name) => predicate(kindNamed(name)))).toEqual(expected);
});
