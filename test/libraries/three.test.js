// These run on SwiftShader, because lavapipe cannot time a single draw.
const { swiftShader } = require('../support/drivers');
const { traceProgram, untraced } = require('./support');

const AT_DRAW = { kind: 'draw', driver: swiftShader, flags: ['--detail', 'draw'] };

let plain;
beforeAll(async () => (plain = await untraced(['three.mjs'], swiftShader)));

test.each(['three.mjs', 'three.js'])('names the object and material of each draw of %s', async (file) => {
  const run = await traceProgram([file], AT_DRAW);
  expect(run).toMatchObject({ ...plain, notes: [], top: 'floor (ripples)' });
  expect(new Set(run.labels)).toEqual(
    new Set(['floor (ripples)', 'Mesh (MeshLambertNodeMaterial)', 'Mesh (ShadowMaterial)']),
  );
});

test('adds no label inside a render pass at a coarser detail', async () => {
  const run = await traceProgram(['three.mjs'], { driver: swiftShader });
  expect(run).toMatchObject({ ...plain, notes: [] });
  expect(run.zones.map(({ name }) => name)).not.toContain('floor (ripples)');
});

test('a changed library costs the names and nothing else', async () => {
  const run = await traceProgram(['three.mjs'], { ...AT_DRAW, env: { CHANGED: '1' } });
  expect(run).toMatchObject(plain);
  expect(run.notes).toEqual([expect.stringMatching(/three\.js .* no object or no material/)]);
  expect(run.labels).toHaveLength(9);
  expect(run.labels.join()).not.toMatch(/floor|Mesh/);
});

test("names the objects beside the program's own developer tools, which get their events", async () => {
  const run = await traceProgram(['three-tools.mjs', 'assigned'], AT_DRAW);
  expect(run).toMatchObject({ status: 0, notes: [], top: 'floor (ripples)' });
  expect(run.stdout).toBe(`${plain.stdout}renderers: 1, keys: 0\n`);
});

test('says so if those tools were put in place unnoticed', async () => {
  const run = await traceProgram(['three-tools.mjs', 'defined'], AT_DRAW);
  expect(run.stdout).toBe(`${plain.stdout}renderers: 1, keys: 0\n`);
  expect(run.notes).toEqual([expect.stringMatching(/three\.js .* replaced __THREE_DEVTOOLS__/)]);
});

test('names the dispatch of a compute node', async () => {
  const run = await traceProgram(['three.mjs'], { ...AT_DRAW, kind: 'dispatch', env: { COMPUTE: '1' } });
  expect(run).toMatchObject({ ...plain, notes: [], labels: ['count_up'] });
});
