const path = require('node:path');
const fc = require('fast-check');
const { LaneSet, MAX_LANES } = require('../../dist/outputs/lanes');
const { Timeline } = require('../../dist/outputs/timeline');
const { readBatches } = require('../../dist/decode/read-trace');
const { writeTrace } = require('../support/outputs/trace-writer');
const { writeVariedTrace } = require('../support/outputs/traces');
const { temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();

async function layOut(file) {
  const placed = [];
  const ignore = () => {};
  const begin = (span, lane, level) => placed.push({ name: span.name.text, lane: lane.name, level });
  const timeline = new Timeline({ lane: ignore, frame: ignore, counter: ignore, begin });
  for await (const batch of readBatches(file)) timeline.add(batch);
  return { placed, warnings: timeline.warnings() };
}

test('whatever the spans, each is placed once, and every lane is ordered and nested', () => {
  const span = fc.record({ startNs: fc.nat(60), length: fc.nat(25), depth: fc.nat(3) });
  fc.assert(
    fc.property(fc.array(fc.array(span, { maxLength: 30 })), (batches) => {
      const ended = [];
      const lanes = new LaneSet(
        {
          begin(begun, lane, level) {
            expect(begun.startNs).toBeGreaterThanOrEqual(lane.now);
            expect(level).toBe(lane.open.length);
            expect(begun.depth).toBeGreaterThan(lane.open.at(-1)?.depth ?? -1);
            lane.now = begun.startNs;
            lane.open.push(begun);
          },
          end(ending, lane) {
            expect(lane.open.pop()).toBe(ending);
            expect(ending.endNs).toBeGreaterThanOrEqual(lane.now);
            lane.now = ending.endNs;
            ended.push(ending);
          },
        },
        () => ({ now: 0, open: [] }),
      );
      for (const batch of batches) {
        const spans = batch.map((each) => ({ ...each, endNs: each.startNs + each.length }));
        expect(lanes.place(spans.sort((a, b) => a.startNs - b.startNs))).toBe(0);
        expect(new Set(ended.splice(0)).size).toBe(spans.length);
      }
    }),
  );
});

test('zones nest under their parents, and those that only overlap take another lane', async () => {
  const { placed } = await layOut(writeVariedTrace(path.join(directory, 'varied.gputrace')));
  expect(placed).toEqual(
    expect.arrayContaining([
      { name: 'pass', lane: 'main', level: 1 },
      { name: 'blur', lane: 'main', level: 2 },
      { name: 'empty', lane: 'main', level: 2 },
      { name: 'sharpen', lane: 'main', level: 2 },
      { name: 'first', lane: 'main', level: 1 },
      { name: 'second', lane: 'main, lane 2', level: 0 },
      { name: 'across', lane: 'main, lane 2', level: 0 },
      { name: 'request', lane: 'main zones', level: 0 },
      { name: 'step', lane: 'main zones, depth 1', level: 0 },
      { name: 'request', lane: 'host zones', level: 0 },
    ]),
  );
  expect(placed.filter(({ name, lane }) => name === 'submit' && lane.includes('lane'))).toEqual([]);
});

test('past the limit of lanes, zones are left out and counted', async () => {
  const file = writeTrace(path.join(directory, 'crowded.gputrace'), (addProcess) => {
    const app = addProcess();
    const windows = Array.from({ length: MAX_LANES + 5 }, () => app.beginWindow('request', 10));
    app.submit({ start: 100, end: 200 });
    for (const window of windows) app.endWindow(window, 300);
  });
  const { placed, warnings } = await layOut(file);
  // Each window is drawn on the host and on the queue.
  expect(placed).toHaveLength(2 * MAX_LANES + 1);
  expect(warnings).toEqual([expect.stringMatching(/^10 zones are left off/)]);
});
