// Single draws and the names of render passes, under `gpu-tracer run URL`.
const fs = require('node:fs');
const { tracePage } = require('../../../support/pages/run');
const { pageWith, useSite } = require('../../../support/pages/site');
const { runCli } = require('../../../support/process');

const urlOf = useSite(__dirname, { page: `${pageWith('import "/draws.mjs"')}<body>` });
const lines = fs.readFileSync(`${__dirname}/draws.mjs`, 'utf8').split('\n');
const lineOf = (comment) => 1 + lines.findIndex((line) => line.includes(comment));

async function trace(query, ...flags) {
  const run = await tracePage(urlOf(`page?program=${query}`), { flags });
  expect(run).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/threw|Error/) });
  const report = await run.report();
  const row = (kind, name) => report.zones.find((zone) => zone.kind === kind && zone.name === name);
  return { ...run, ...report, row };
}

/** `kind name` for each zone but the submits, indented by its depth. */
const outline = (zones, parentId = null, indent = '') =>
  zones
    .filter((zone) => zone.parentId === parentId)
    .flatMap(({ id, kind, name }) =>
      kind === 'submit'
        ? outline(zones, id)
        : [`${indent}${kind} ${name}`, ...outline(zones, id, `${indent}  `)],
    );

test('of two draws, the one with four times the work takes longer, and their pass has its line', async () => {
  const { row, dropped, advice } = await trace('pair');
  const [heavy, light] = ['heavy', 'light'].map((name) => row('draw', name));
  expect([heavy.count, light.count, dropped]).toEqual([15, 15, 0]);
  // Other work on the machine only ever adds to a time.
  expect(heavy.minNs / light.minNs).toBeGreaterThan(2);
  expect(advice.find(({ type }) => type === 'gpu').line).toBe(lineOf('line of a pass'));
});

test('with --stacks, the advice names the draw that has most of a pass, with its line', async () => {
  const { advice } = await trace('pair', '--stacks');
  expect(advice.find(({ type }) => type === 'gpu')).toMatchObject({
    message: expect.stringMatching(/^heavy\b.* is \d+% of the kernels' time$/),
    line: lineOf('line of a draw'),
  });
});

test("debug groups, bundles and the page's own queries have their place around draws", async () => {
  const { read, counts } = await trace('nested');
  expect(outline((await read()).zones)).toEqual([
    'label scene',
    '  renderPass scene',
    '    label opaque',
    '      draw heavy',
    '      label leaves',
    '        draw light',
    '        draw light',
    '    draw executeBundles',
    'label own queries',
    '  renderPass own queries',
    '    draw light',
  ]);
  expect(counts.draws).toBe(9);
});

test('with --stacks, each draw has its line', async () => {
  const run = await trace('nested', '--stacks');
  const { zones } = JSON.parse((await runCli(['report', run.trace, '--by=line', '--format=json'])).stdout);
  const name = expect.stringMatching(new RegExp(`^draws.mjs:${lineOf('line of a draw')}\\b`));
  expect(zones).toContainEqual(expect.objectContaining({ name, kind: 'draw', count: 4 }));
});

test.each([
  ['tiled', 'tile by tile'],
  ['onlyPasses', 'time only passes'],
])('%s: passes are told apart by target and order, and draws are counted and explained', async (gpu, why) => {
  const run = await trace(`targets&${gpu}`);
  const { zones } = JSON.parse((await runCli(['report', run.trace, '--by=zone', '--format=json'])).stdout);
  expect(zones.map(({ name, kind, count }) => `${count} ${kind}: ${name}`).sort()).toEqual([
    expect.stringMatching(/^4 renderPass: pass 1 to 32x32 \w+8unorm$/),
    '4 renderPass: pass 1 to canvas',
    '4 renderPass: pass 1 to shadow',
    expect.stringMatching(/^4 renderPass: pass 2 to 32x32 \w+8unorm$/),
  ]);
  expect(run).toMatchObject({ dropped: 0, counts: { draws: 16 }, warnings: [expect.stringContaining(why)] });
});

test('under a limit, every draw is counted, and the draws share out the measured time of their passes', async () => {
  const run = await trace('crowd', '--overhead=3');
  expect(run.row('draw', 'light')).toMatchObject({ count: 20_000, timed: expect.any(Number) });
  expect(run.row('draw', 'heavy').count).toBe(10_000);
  expect([run.row('label', 'crowd').count, run.dropped]).toEqual([100, 0]);
  const pass = run.zones.find(({ kind }) => kind === 'renderPass');
  const { totalNs, medianNs } = run.row('label', pass.name);
  expect(pass).toMatchObject({ count: 100, totalNs, medianNs, estimated: 'self' });
  expect(pass.timed).toBeUndefined();
  const drawsNs = run.row('draw', 'light').totalNs + run.row('draw', 'heavy').totalNs;
  expect((drawsNs + pass.selfNs) / totalNs).toBeCloseTo(1, 5);
});

test('under a limit, the late passes of an encoder are measured too', async () => {
  const { zones } = await trace('chain', '--overhead=1');
  const passes = zones.filter(({ kind }) => kind === 'renderPass');
  expect(passes.map(({ count, timed }) => [count, timed])).toEqual(Array(8).fill([20, undefined]));
  expect(zones.find(({ kind }) => kind === 'draw')).toMatchObject({ count: 6400, timed: expect.any(Number) });
});
