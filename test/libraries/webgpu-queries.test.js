// Real libraries and runtimes, timed by WebGPU's own timestamp queries.
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { condaLavapipe, swiftShader } = require('../support/drivers');
const { root, runNode, temporaryDirectory } = require('../support/process');
const { traceRun } = require('../support/run/run');
const { useWebGpuPages } = require('../support/webgpu-queries/page');
const { runWebGpu } = require('../support/webgpu-queries/run');
const { webgpuQueriesSuite } = require('../support/webgpu-queries/suite');
const { traceProgram, untraced } = require('./support');

const inPrograms = (file) => path.join(__dirname, 'programs', file);
const BUN = inPrograms('node_modules/@oven/bun-linux-x64/bin/bun');
const DENO = inPrograms('node_modules/@deno/linux-x64-glibc/deno');
const LABELS = inPrograms('labels-app.mjs');
const flags = ['--api=webgpu'];
const directory = temporaryDirectory();

const denoEnvironment = () => ({ ...condaLavapipe(), DENO_NO_UPDATE_CHECK: '1', DENO_NO_PROMPT: '1' });
const onDeno = () => ({ env: denoEnvironment(), runtime: [DENO, 'run', '-A', '--no-lock'] });

test('TensorFlow.js has its layers, and the same results', async () => {
  const run = await traceProgram(['tfjs.mjs'], { flags });
  expect(run).toMatchObject({ ...(await untraced(['tfjs.mjs'])), notes: [] });
  expect(new Set(run.labels.filter(Boolean))).toEqual(new Set(['small_conv', 'big_conv', 'pool', 'scores']));
});

test('three.js has its passes, and the same picture', async () => {
  const run = await traceProgram(['three.mjs'], { flags, kind: 'renderPass', driver: swiftShader });
  expect(run).toMatchObject(await untraced(['three.mjs'], swiftShader));
  expect(run.work.map(({ zone }) => zone.name)).toContainEqual(expect.stringContaining('ShadowMaterial'));
});

test('onnxruntime, which has a WebGPU of its own, runs as untraced, and the summary says what sees it', async () => {
  const run = await traceRun([process.execPath, inPrograms('onnxruntime.mjs')], {
    flags,
    env: condaLavapipe(),
  });
  expect(run).toMatchObject(await untraced(['onnxruntime.mjs']));
  expect(run.stderr).toMatch(/onnxruntime-node, are seen only through Vulkan or CUDA/);
});

test.each([
  ['Node', [process.execPath], flags],
  ['Bun', [BUN], flags],
  ['Deno', [DENO, 'run', '-A', '--no-lock'], flags],
  ['Deno, with the API left to choose', [DENO, 'run', '-A', '--no-lock'], []],
])(
  "on %s, each dispatch is timed once, with its labels and on the system's clock",
  async (_, runtime, runFlags) => {
    const beforeNs = process.hrtime.bigint();
    const run = await traceRun([...runtime, LABELS], { flags: runFlags, env: denoEnvironment() });
    const afterNs = process.hrtime.bigint();
    const { dispatches, complete } = await run.read();
    expect([run.status, run.stdout, complete]).toEqual([0, 'ok: 3 frames\n', true]);
    const frame = ['blur in blur-pass', 'sharpen in sharpen-pass', 'step', 'step', 'scale', 'scale'];
    expect(dispatches.map(({ name, enclosing }) => (enclosing ? `${name} in ${enclosing}` : name))).toEqual([
      ...frame,
      ...frame,
      ...frame,
    ]);
    expect(new Set(dispatches.map(({ kernel }) => kernel)).size).toBe(5);
    expect(dispatches.filter(({ startNs, endNs }) => startNs < beforeNs || endNs > afterNs)).toEqual([]);
  },
);

test('Deno without permissions runs as untraced, under the layer, and the summary says what is missing', async () => {
  const run = await traceRun([DENO, 'run', '--no-lock', '--allow-read', LABELS], { env: denoEnvironment() });
  expect([run.status, run.stdout]).toEqual([0, 'ok: 3 frames\n']);
  expect((await run.read()).dispatches).toHaveLength(18);
  expect(run.stderr).toContain('only if the command has -A');
});

test('a Deno program that ends without waiting has its work in the trace', async () => {
  const file = path.join(directory, 'no-wait.mjs');
  fs.writeFileSync(
    file,
    `import { openDevice } from '${pathToFileURL(path.join(root, 'test/support/webgpu-queries/kit.mjs'))}';
    const { run, kernel } = await openDevice(navigator.gpu);
    run(kernel('work'));`,
  );
  const run = await traceRun([...onDeno().runtime, file], { env: denoEnvironment() });
  expect(await run.read()).toMatchObject({ kernels: ['work'], complete: true, dropped: 0 });
});

describe('a tracer on Deno', () => {
  webgpuQueriesSuite(onDeno);

  test('maps none of its buffers, which would block, until the program waits', async () => {
    const maps = await runWebGpu(async ({ open, gpu, openDevice }) => {
      const prototype = Object.getPrototypeOf((await openDevice(gpu)).data);
      const { mapAsync } = prototype;
      let count = 0;
      prototype.mapAsync = function (...args) {
        return (count++, mapAsync.apply(this, args));
      };
      const { run, kernel, device, tracer } = await open();
      // The tracer has measured its cost on the new device, which had no work to wait for.
      count = 0;
      for (let i = 0; i < 3; i++) run(kernel('work'));
      const before = count;
      await device.queue.onSubmittedWorkDone();
      return [before, count, (await tracer.flush()).length];
    }, onDeno());
    expect(maps).toEqual([0, 3, 6]);
  });

  test('on Metal, resolves its queries after the work has finished, and adds few passes', async () => {
    const { dispatches, stats, results } = await runWebGpu(async ({ open, gpu, openDevice, require }) => {
      const untraced = await openDevice(gpu);
      require('./stand-in.js').playWgpuOnMetal(untraced.device);
      const traced = await open();
      const results = [];
      for (const { run, kernel, read } of [traced, untraced]) {
        const pipeline = kernel('work');
        for (const count of [2, 2000, 2]) run(...Array(count).fill(pipeline));
        results.push((await read())[0]);
      }
      const zones = [...(await traced.tracer.close())];
      return {
        results,
        stats: traced.tracer.stats(),
        dispatches: zones.filter(({ kind }) => kind === 'dispatch').length,
      };
    }, onDeno());
    expect([dispatches, stats.invalid, results[0]]).toEqual([2 + 256 + 2, 0, results[1]]);
    // The copy that reads the result is not timed either.
    expect(stats.dropped).toBe(2000 - 256 + 1);
    expect(stats.warnings).toContainEqual(expect.stringContaining('too many passes'));
  });

  test("measures the length of another vendor's ticks, and says that its times are estimates", async () => {
    const [warning] = await runWebGpu(async ({ gpu, product, openDevice, require }) => {
      require('./stand-in.js').changeTimestamps((await openDevice(gpu)).data, (values) =>
        values.forEach((ns, i) => (values[i] = ns / 80n)),
      );
      const tracer = product.createGpuTracer({ webgpu: gpu });
      const adapter = await gpu.requestAdapter();
      Object.defineProperty(adapter, 'info', { value: { vendor: '32902', description: 'Intel' } });
      await adapter.requestDevice();
      return (await tracer.close()).warnings;
    }, onDeno());
    const [, nsPerTick] = /^Deno gives the timestamps of Intel in ticks.* estimates.* as ([\d.]+) ns\.$/.exec(
      warning,
    );
    // The bounds are wide, because a busy machine delays the work that the clocks are compared by.
    expect(Number(nsPerTick)).toBeGreaterThan(20);
    expect(Number(nsPerTick)).toBeLessThan(320);
  });
});

describe('Vite', () => {
  const folder = temporaryDirectory();
  const openPage = useWebGpuPages(path.join(folder, 'dist'));

  test('builds a page with gpu-tracer/web, with no polyfill and no warning', async () => {
    fs.mkdirSync(path.join(folder, 'node_modules'));
    fs.symlinkSync(root, path.join(folder, 'node_modules/gpu-tracer'));
    fs.copyFileSync(path.join(root, 'test/support/webgpu-queries/kit.mjs'), path.join(folder, 'kit.mjs'));
    fs.writeFileSync(
      path.join(folder, 'index.html'),
      `<script type="module">
        import { createGpuTracer } from 'gpu-tracer/web';
        import { openDevice, outline } from './kit.mjs';
        const tracer = createGpuTracer();
        window.result = openDevice(navigator.gpu).then(({ run, kernel }) => (run(kernel('work')), tracer.flush())).then(outline);
      </script>`,
    );
    const built = await runNode([inPrograms('node_modules/vite/bin/vite.js'), 'build', '--logLevel=warn'], {
      cwd: folder,
    });
    expect(built).toMatchObject({ status: 0, stdout: '', stderr: '' });
    const page = await openPage('index.html');
    expect([await page.evaluate(() => globalThis.result), page.errors]).toEqual([
      ['submit submit', '  dispatch work'],
      [],
    ]);
  });
});
