// The labels that createGpuTracer() gives the libraries' work in Node, without `gpu-tracer run`.
const fs = require('node:fs');
const path = require('node:path');
const { readTrace } = require('../..');
const { condaLavapipe, swiftShader } = require('../support/drivers');
const { runNode } = require('../support/process');
const { newFolder, traceRun } = require('../support/run/run');
const { programPath, untraced, withLabels } = require('./support');

const OUTPUT = 'own.gputrace';
const commandOf = ([file, ...args]) => [
  '--require',
  programPath('own-tracer.js'),
  programPath(file),
  ...args,
];
const labelsOf = (zones, kind = 'dispatch') => withLabels(zones, kind).flatMap(({ label }) => label ?? []);
const saved = (folder, file) => JSON.parse(fs.readFileSync(path.join(folder, file), 'utf8'));

/** It checks that the tracer's batch, its file and a second reader agree. own-tracer.js says what `options` are. */
async function trace(program, options, { kind, driver = condaLavapipe } = {}) {
  const [cwd, TMPDIR] = [newFolder(), newFolder()];
  const env = { ...driver(), TMPDIR, TRACER: JSON.stringify({ ...options, output: OUTPUT }) };
  const { status, stdout, stderr } = await runNode(commandOf(program), { cwd, env });
  if (status !== 0) throw new Error(`${program} failed: ${stderr}`);
  const { zones, warnings } = saved(cwd, 'batch.json');
  const labels = labelsOf(zones, kind);
  const inFile = [];
  for await (const batch of readTrace(path.join(cwd, OUTPUT))) inFile.push(...batch);
  expect(labelsOf(inFile, kind)).toEqual(labels);
  expect(labelsOf(saved(cwd, 'reader.json').zones, kind)).toEqual(labels);
  expect(fs.readdirSync(TMPDIR).filter((name) => name.startsWith('gpu-tracer'))).toEqual([]);
  const notes = warnings.filter((warning) => /not named|no labels/.test(warning));
  const profiled = zones.filter(({ name }) => name === 'copyQueryResults').length;
  return { status, stdout, zones, labels, notes, profiled };
}

describe('onnxruntime-node', () => {
  const program = (...args) => ['onnxruntime.js', ...args];
  const operators = (prefix = '') => [
    ...['big_matmul', '"odd" & name', 'small_matmul'].map((name) => prefix + name),
    'Cos',
  ];
  const runs = (count) => Array(count).fill(operators()).flat();

  test('has a label with the times of each dispatch, and the same results and errors', async () => {
    const run = await trace(program('errors'), { loadsFirst: ['onnxruntime-node'] });
    expect(run).toMatchObject({ ...(await untraced(program('errors'))), labels: runs(2) });
    const times = ({ startNs, durationNs }) => [startNs, durationNs];
    expect(run.zones.filter(({ kind }) => kind === 'label').map(times)).toEqual(
      withLabels(run.zones, 'dispatch').flatMap(({ zone, label }) => (label ? [times(zone)] : [])),
    );
  });

  test('has labels long after its profile, but none in a run that repeats no profiled one', async () => {
    const run = await trace(program('long', '100'));
    expect(run).toMatchObject({ labels: runs(100), notes: [expect.stringContaining('only the first runs')] });
    expect(run.profiled).toBeLessThanOrEqual(32);
  });

  test('is profiled for only a second', async () => {
    expect(await trace(program('paused'))).toMatchObject({ labels: runs(3), notes: [], profiled: 1 });
  });

  test('is not profiled once a thread without a tracer uses it too', async () => {
    const run = await trace(program('threads'));
    expect(run.stdout.trim().split('\n')).toHaveLength(62);
    expect(run.labels).toEqual([
      ...operators('main/'),
      ...operators('main/'),
      ...runs(run.labels.length / 4 - 2),
    ]);
  });

  test("leaves the program's own profile alone, and says so", async () => {
    const notes = [expect.stringContaining('a profile of its own')];
    expect(await trace(program('ownProfile'))).toMatchObject({ labels: [], notes, profiled: 2 });
  });

  test.each([{ names: false }, { names: false, isSecond: true }, { detail: 'barrier' }])(
    'has no profile and no labels with %j',
    async (options) => {
      const run = await trace(program('short'), options);
      expect(run).toMatchObject({ notes: [], profiled: 0 });
      expect(new Set(run.zones.map(({ kind }) => kind))).not.toContain('label');
      expect(run.zones.length).toBeGreaterThan(2);
    },
  );

  test('has each label once under run, in the batch and in the trace', async () => {
    const run = await traceRun([process.execPath, ...commandOf(program('short'))], {
      env: { ...condaLavapipe(), TRACER: '{}' },
    });
    for (const { zones } of [await run.read(), saved(run.cwd, 'batch.json')])
      expect(zones.flatMap(({ kind, name }) => (kind === 'label' ? name : []))).toEqual(runs(2));
    expect(run.stderr).not.toMatch(/not named|no labels/);
  });
});

describe('TensorFlow.js', () => {
  const LAYERS = new Set(['small_conv', 'big_conv', 'pool', 'scores']);

  test('has its layers, also for a second tracer', async () => {
    const run = await trace(['tfjs.mjs'], { isSecond: true });
    expect([new Set(run.labels), run.notes]).toEqual([LAYERS, []]);
  });

  test('has none once the tracer that wanted them has closed', async () => {
    const run = await trace(['tfjs.mjs'], { isSecond: true, names: false });
    expect(run.labels).toEqual([]);
    expect(run.zones.map(({ kind }) => kind)).toContain('dispatch');
  });

  test('has them with the option webgpu, in a model that is older than the tracer', async () => {
    expect(new Set(JSON.parse((await untraced(['tfjs-queries.js'])).stdout))).toEqual(LAYERS);
  });
});

test('three.js has its objects at the detail draw', async () => {
  const run = await trace(['three.mjs'], { detail: 'draw' }, { kind: 'draw', driver: swiftShader });
  expect([new Set(run.labels), run.notes]).toEqual([
    new Set(['floor (ripples)', 'Mesh (MeshLambertNodeMaterial)', 'Mesh (ShadowMaterial)']),
    [],
  ]);
});
