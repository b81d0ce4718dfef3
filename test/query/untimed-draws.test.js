// Render passes that have a time, while a limit on the overhead left their draws untimed.
const { FlameCollector } = require('../../dist/query/flame/collector');
const { DrawTimestampCost } = require('../../dist/sources/webgpu/queries/draw-timestamp-cost');
const { read } = require('../../dist/trace/read');
const { MS, reportOf, trace } = require('../support/outputs/timed-work');
const { runCli } = require('../support/process');

/**
 * Twenty passes, of which a tenth is clearing, six tenths a wall and the rest three leaves. Those in `detailed` have
 * their draws timed and take 20 ms, and the others take `plainMs`.
 */
function scene({ detailed, plainMs = 10, chance }) {
  return trace((app) => {
    for (let frame = 0; frame < 20; frame++) {
      const isDetailed = detailed.includes(frame);
      const start = (50 * frame + 1) * MS;
      const end = start + (isDetailed ? 20 : plainMs) * MS;
      const draw = (name, from, to) => ({
        name,
        kind: 'draw',
        ...(isDetailed && { start: start + from * MS, end: start + to * MS }),
      });
      const zones = [draw('wall', 2, 14), ...[14, 16, 18].map((at) => draw('leaf', at, at + 2))];
      app.frame(50 * frame * MS);
      app.submit({
        start,
        end,
        chance: isDetailed ? chance : 1e6,
        zones: [{ name: 'scene', kind: 'renderPass', start, end, zones }],
      });
    }
  });
}

const rowsOf = async (...args) =>
  Object.fromEntries((await reportOf(...args)).zones.map((row) => [row.name, row]));

test.each([
  ['chosen at random', { detailed: [0, 10], chance: 100_000 }],
  ['timed before the limit began', { detailed: [0, 1] }],
])('passes show their measured time, and the draws share it out like those %s', async (_, options) => {
  const file = scene(options);
  const { scene: pass, wall, leaf } = await rowsOf(file);
  expect(pass).toMatchObject({ totalNs: 220 * MS, selfNs: 22 * MS, estimated: 'self' });
  expect([pass.timed, Math.round(pass.medianNs / MS)]).toEqual([undefined, 10]);
  expect(wall).toMatchObject({ count: 20, timed: 2, totalNs: 132 * MS, share: 0.6 });
  expect(leaf).toMatchObject({ count: 60, timed: 6, totalNs: 66 * MS, share: 0.3 });
  expect((await reportOf(file)).warnings).not.toContainEqual(expect.stringMatching(/^The estimates/));
  expect((await runCli(['report', file])).stdout).toMatch(/^scene +renderPass +20 +20 +220 ms .* ~10%/m);

  expect(await rowsOf(file, '--by=kind')).toMatchObject({
    draw: { totalNs: 198 * MS },
    renderPass: { totalNs: 22 * MS, estimated: 'all' },
  });
  const flame = new FlameCollector();
  await (await read([file])).visit(flame);
  expect(flame.nodes({ zones: true }).reduce((ns, { selfNs }) => ns + selfNs, 0)).toBe(220 * MS);
});

test('if no draw was ever timed, the draws still add up to their passes, with no bound on the error', async () => {
  const { scene: pass, wall, leaf } = await rowsOf(scene({ detailed: [] }));
  expect([pass.totalNs, wall.totalNs + leaf.totalNs]).toEqual([200 * MS, 200 * MS]);
  expect(wall).toMatchObject({ timed: 0, intervalNs: [0, null] });
});

test('a diff sees a change in the passes whose draws were not timed', async () => {
  const [before, after] = [10, 5].map((plainMs) => scene({ detailed: [0, 1], plainMs }));
  expect((await runCli(['diff', before, after])).stdout).toMatch(/^scene .*faster/m);
});

test("what a pass takes beyond its runs without draws' timestamps is the cost of those, within a bound", () => {
  const cost = new DrawTimestampCost();
  const run = (ms, isDetailed, count = 2000) =>
    cost.measure(
      { pieces: [{ work: { names: [{ id: 1 }], draws: [{ count }] } }] },
      { spans: [{ begin: { ticks: 0 }, end: { ticks: ms * MS } }], drawSpans: [isDetailed ? [] : undefined] },
      1,
    ) / MS;
  expect([run(70, true), run(44, false), run(90, false), run(43, false)]).toEqual([0, 0, 0, 0]);
  expect([run(70, true), run(40, true), run(500, true), run(140, true, 4000)]).toEqual([26, 0, 50, 0]);
});
