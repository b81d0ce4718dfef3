// A limit on the overhead, and reads that several submits share, in Node and in Chromium.
const fs = require('node:fs');
const path = require('node:path');
const { readBatches } = require('../../../../dist/decode/read-trace');
const { swiftShader } = require('../../../support/drivers');
const { root, temporaryDirectory } = require('../../../support/process');
const { traceRun } = require('../../../support/run/run');
const { useWebGpuPages } = require('../../../support/webgpu-queries/page');
const { MAIN, programVariable, resultIn, runWebGpu } = require('../../../support/webgpu-queries/run');

const folder = temporaryDirectory();
for (const file of ['dist/web.mjs', 'test/support/webgpu-queries/kit.mjs'])
  fs.copyFileSync(path.join(root, file), path.join(folder, path.basename(file)));
const openPage = useWebGpuPages(folder);

async function openInPage(options) {
  const [{ createGpuTracer }, { openDevice }] = await Promise.all([import('./web.mjs'), import('./kit.mjs')]);
  const tracer = createGpuTracer(options);
  return { tracer, ...(await openDevice(globalThis.navigator.gpu)) };
}

/** Chromium allows timestamps inside passes, and Node's Dawn does not. */
const runInPage = async (program, { args } = {}) =>
  (await openPage()).evaluate(`(${program})({ open: ${openInPage} }, ${JSON.stringify(args)})`);

const countsOf = (rows) =>
  Object.fromEntries(rows.map(({ kind, name, count }) => [`${kind} ${name}`, count]));

/** Labels, passes of one and of many dispatches, render passes and copies, and one dispatch that is rare. */
async function mixedWork({ open }, options) {
  const { tracer, kernel, submit, pass, dispatch, draw, triangle, read, data, errorOf } = await open(options);
  const [a, b, rare] = ['a', 'b', 'rare'].map((label) => kernel(label, { rounds: 1 }));
  const shape = triangle('shape');
  const fill = (round) => (encoder) => {
    const many = (compute) => {
      compute.pushDebugGroup('group');
      dispatch(compute, a, a, ...(round === 150 ? [rare] : []), b);
      for (let i = 0; i < 20; i++) compute.dispatchWorkgroups(2);
      compute.popDebugGroup();
      for (let i = 0; i < 4; i++) compute.dispatchWorkgroups(1 + (i >> 1));
    };
    pass(encoder, many, { label: 'many' });
    for (let i = 0; i < 8; i++) pass(encoder, (compute) => dispatch(compute, a));
    if (round % 2) encoder.clearBuffer(data, 512, 4);
    draw(encoder, shape, { label: 'scene' });
  };
  const error = await errorOf(() => {
    for (let round = 0; round < 200; round++) tracer.zone('round', () => submit(fill(round), 'encoder'));
    for (let round = 0; round < 200; round++) submit(fill(round), 'encoder');
  });
  const result = await read();
  const batch = await tracer.close();
  const { cost, invalid } = tracer.stats();
  return {
    error,
    result,
    rows: batch.summary(),
    byZone: batch.summary({ by: 'zone' }),
    cost,
    invalid,
    dropped: batch.dropped,
  };
}

describe.each([
  ['split passes', runWebGpu],
  ['timestamps inside passes', runInPage],
])('with %s', (_, run) => {
  let full, limited;
  beforeAll(async () => {
    [full, limited] = await Promise.all([{}, { overhead: 0.01 }].map((args) => run(mixedWork, { args })));
  });

  test('a limit changes no result and no count, and writes far fewer timestamps', () => {
    for (const key of ['error', 'result', 'dropped', 'invalid']) expect(limited[key]).toEqual(full[key]);
    expect([full.error, full.invalid]).toEqual([null, 0]);
    expect(countsOf(limited.rows)).toEqual(countsOf(full.rows));
    expect(countsOf(limited.byZone)).toEqual(countsOf(full.byZone));
    expect(countsOf(full.rows)).toMatchObject({
      'dispatch b': 400 * 25,
      'label group': 400,
      'submit submit': 400,
    });
    expect(limited.cost.timestamps).toBeLessThan(0.5 * full.cost.timestamps);
  });

  test("it still times every submit, the program's zones and a rare kernel", () => {
    const timed = Object.fromEntries(limited.rows.map(({ name, timed = 'all' }) => [name, timed]));
    expect(timed).toMatchObject({ submit: 'all', round: 'all', rare: 'all', many: 'all', encoder: 'all' });
    for (const name of ['a', 'b', 'scene']) expect(timed[name]).toBeGreaterThan(2);
    expect(timed.b).toBeLessThan(40 * 25);
  });
});

test('where a timestamp may go inside a pass, no pass is added, and the program does not see the feature', async () => {
  const { passes, features, zones } = await runInPage(async ({ open }) => {
    const { prototype } = globalThis.GPUCommandEncoder;
    const { beginComputePass } = prototype;
    let passes = 0;
    prototype.beginComputePass = function (...args) {
      passes++;
      return beginComputePass.apply(this, args);
    };
    const { tracer, device, kernel, run } = await open();
    const pipelines = [1, 2e6, 1].map((rounds, i) => kernel('abc'[i], { rounds }));
    // The first run compiles the kernels.
    await (run(...pipelines), tracer.flush());
    passes = 0;
    run(...pipelines);
    const zones = [...(await tracer.flush())];
    return { passes, zones, features: [...device.features].filter((name) => name.includes('timestamp')) };
  });
  const names = zones.map(({ name }) => name);
  expect({ passes, features, names }).toEqual({ passes: 1, features: [], names: ['a', 'b', 'c', 'submit'] });
  expect(zones[1].durationNs).toBeGreaterThan(zones[3].durationNs / 2);
});

const trace = (program, flags = [], args = undefined) =>
  traceRun([process.execPath, MAIN], {
    flags: ['--api=webgpu', ...flags],
    env: { ...swiftShader(), ...programVariable(program, { importsProduct: false, args }) },
  });

test.each(['destroy', 'exit'])('under run many submits share a read, and none is lost at %s', async (end) => {
  const run = await trace(
    async ({ gpu, openDevice, loadDawn }, end) => {
      const { prototype } = (await loadDawn()).globals.GPUCommandEncoder;
      const { resolveQuerySet } = prototype;
      let resolves = 0;
      prototype.resolveQuerySet = function (...args) {
        resolves++;
        return resolveQuerySet.apply(this, args);
      };
      const { device, kernel, run } = await openDevice(gpu);
      const pipeline = kernel('tiny', { rounds: 1 });
      for (let i = 0; i < 3000; i++) {
        run(pipeline);
        if (i % 10 === 9) await device.queue.onSubmittedWorkDone();
      }
      if (end === 'destroy') device.destroy();
      return resolves;
    },
    [],
    end,
  );
  const { zones, warnings, dropped } = await run.report();
  expect([countsOf(zones), warnings, dropped]).toEqual([
    { 'dispatch tiny': 3000, 'submit submit': 3000 },
    [],
    0,
  ]);
  expect(resultIn(run.stdout)).toBeLessThan(1000);
});

test('a submit that fails among those that share a read gets no time, and holds nothing up', async () => {
  const run = await trace(async ({ gpu, openDevice }) => {
    const { device, kernel, run, encode, pass, dispatch, errorOf } = await openDevice(gpu);
    const [good, bad] = ['good', 'bad'].map((label) => kernel(label));
    const destroyed = device.createBuffer({ size: 4, usage: 0x8 });
    destroyed.destroy();
    const failing = encode(
      (encoder) => (pass(encoder, (compute) => dispatch(compute, bad)), encoder.clearBuffer(destroyed)),
    );
    const error = await errorOf(() => (run(good), run(good), device.queue.submit([failing]), run(good)));
    await device.queue.onSubmittedWorkDone();
    return error;
  });
  expect(resultIn(run.stdout)).toMatch(/destroyed/);
  expect((await run.read()).kernels).toEqual(['good', 'good', 'good']);
});

test('none is lost at destroy while the program waits for a map, which is refused as it is untraced', async () => {
  const run = await trace(async ({ gpu, openDevice }) => {
    const { device, kernel, run } = await openDevice(gpu);
    const pipeline = kernel('tiny', { rounds: 1 });
    for (let i = 0; i < 40; i++) await (run(pipeline), device.queue.onSubmittedWorkDone());
    const map = device.createBuffer({ size: 4, usage: 0x9 }).mapAsync(0x1);
    device.destroy();
    return map.catch(({ name }) => name);
  });
  expect(resultIn(run.stdout)).toBe('AbortError');
  expect((await run.read()).kernels).toHaveLength(40);
});

test.each(['off', '1'])(
  'with --overhead %s, the work of submits that failed is not counted as run',
  async (limit) => {
    const run = await trace(
      async ({ gpu, openDevice }) => {
        const { device, kernel, run, submit, pass, dispatch, errorOf } = await openDevice(gpu);
        const [good, bad] = ['good', 'bad'].map((label) => Array(30).fill(kernel(label, { rounds: 1 })));
        const destroyed = device.createBuffer({ size: 4, usage: 0x8 });
        destroyed.destroy();
        const failing = (encoder) => {
          pass(encoder, (compute) => dispatch(compute, ...bad));
          for (let i = 0; i < 8; i++) pass(encoder, (compute) => dispatch(compute, bad[0]));
          encoder.clearBuffer(destroyed);
        };
        await errorOf(async () => {
          for (let i = 0; i < 600; i++)
            await (run(...good), submit(failing), device.queue.onSubmittedWorkDone());
        });
      },
      [`--overhead=${limit}`],
    );
    expect(countsOf((await run.report()).zones)).toEqual({ 'dispatch good': 18_000, 'submit submit': 600 });
  },
);

test("the cost of splitting passes is the cause tracer, and the tracer's frames are in no stack", async () => {
  const run = await trace(
    async ({ gpu, openDevice }) => {
      const { device, kernel, run } = await openDevice(gpu);
      const pipelines = Array(100).fill(kernel('tiny', { rounds: 1 }));
      for (let i = 0; i < 150; i++) await (run(...pipelines), device.queue.onSubmittedWorkDone());
    },
    ['--overhead=off', '--cpu', '--stacks'],
  );
  const { findings, cost } = await run.report();
  expect(findings.find(({ type }) => type === 'causes').timesNs.tracer).toBeGreaterThan(cost.hostNs / 2);
  const files = new Set();
  for await (const { catalog } of readBatches(run.trace))
    for (const { stacks } of catalog.processes) for (const { file } of stacks.values()) files.add(file);
  expect([...files].filter((file) => file.endsWith('kit.mjs'))).toHaveLength(1);
  expect([...files].filter((file) => /\bdist\b.*\b(sources|preload|tracer|util)\b/.test(file))).toEqual([]);
});
