// WebGL under gpu-tracer/web.
const fs = require('node:fs');
const path = require('node:path');
const { runCli, temporaryDirectory } = require('../../support/process');
const { useWebglPages } = require('../../support/webgl/run');

const { traced, alone } = useWebglPages();
const call = (options) => ['own-tracer.mjs', 'zones', options];
const folder = temporaryDirectory();
const countsOf = (rows) =>
  Object.fromEntries(rows.map(({ kind, name, count }) => [`${kind} ${name}`, count]));
const withoutWebGpu = () => delete globalThis.Navigator.prototype.gpu;

test.each([1, 2])(
  'WebGL %d is traced where there is no WebGPU, also on an older context',
  async (version) => {
    const { zones, rows, stats, saved, error } = await alone(call({ version }), { first: withoutWebGpu });
    expect(countsOf(rows)).toMatchObject({
      'zone scene': 8,
      'draw work': 24,
      'copy clear': 8,
      'submit submit': 16,
    });
    expect([stats.dropped, stats.warnings, error]).toEqual([0, [], 0]);
    expect(new Set(zones.flatMap(({ kind, enclosing }) => (kind === 'draw' ? enclosing : [])))).toEqual(
      new Set(['scene', 'pass 2 to canvas']),
    );
    // A zone holds just the work that was issued inside it.
    const timesOf = (wanted) => zones.flatMap(({ kind, busyNs }) => (kind === wanted ? busyNs : []));
    expect(timesOf('zone')).toEqual(timesOf('submit').filter((_, i) => i % 2 === 0));
    // Any start may be off by as long as the page waited for its result.
    expect(stats.queues).toMatchObject([{ clock: 'estimated' }]);
    expect(stats.queues[0].clockErrorNs).toBeGreaterThan(1e6);

    const file = path.join(folder, 'saved.gputrace');
    fs.writeFileSync(file, Uint8Array.from(saved));
    expect(JSON.parse((await runCli(['report', '--format=json', file])).stdout).counts.draws).toBe(24);
  },
);

test.each([
  ['barrier', ['renderPass', 'submit', 'zone']],
  ['submit', ['submit', 'zone']],
  ['zones', ['zone']],
])('the detail %s has only the zones of that level', async (detail, kinds) => {
  const { zones, stats } = await alone(call({ detail }));
  expect([[...new Set(zones.map(({ kind }) => kind))].sort(), stats.dropped]).toEqual([kinds, 0]);
});

test('under run, the page and the run each get all the work once', async () => {
  const { result, zones, counts, dropped } = await traced(call({ detail: 'draw' }));
  for (const rows of [zones, result.rows])
    expect(countsOf(rows)).toMatchObject({ 'zone scene': 8, 'draw work': 24 });
  expect([counts.draws, counts.pipelines, dropped, result.error]).toEqual([24, 1, 0, 0]);
});
