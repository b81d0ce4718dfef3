// gpu-tracer/web in Chromium.
const fs = require('node:fs');
const path = require('node:path');
const { buildSync } = require('esbuild');
const { root, runCli, temporaryDirectory } = require('../support/process');
const { readZones } = require('../support/trace');
const { useWebGpuPages } = require('../support/webgpu-queries/page');

const folder = temporaryDirectory();
const inFolder = (file) => path.join(folder, file);
fs.copyFileSync(path.join(root, 'dist/web.mjs'), inFolder('web.mjs'));
fs.copyFileSync(path.join(root, 'test/support/webgpu-queries/kit.mjs'), inFolder('kit.mjs'));
const openPage = useWebGpuPages(folder);

/** Four frames of `dispatches` each. It runs in the page or in a Worker. */
async function traceFrames({ dispatches = 2, options }) {
  const [{ createGpuTracer }, { openDevice, outline }] = await Promise.all([
    import('./web.mjs'),
    import('./kit.mjs'),
  ]);
  const tracer = createGpuTracer(options);
  const { device, kernel, run, read } = await openDevice(globalThis.navigator.gpu);
  const pipeline = kernel('blur', { rounds: 5000 });
  for (let frame = 0; frame < 4; frame++) {
    await tracer.zone('frame', async () => {
      await null;
      tracer.zone('effects', () => run(...Array(dispatches).fill(pipeline)));
      await device.queue.onSubmittedWorkDone();
    });
    tracer.frame();
  }
  const [result] = await read();
  const saved = [...(await tracer.save())];
  const batch = await tracer.close();
  const features = [...device.features];
  return {
    result,
    features,
    saved,
    lines: outline(batch),
    rows: batch.summary({ by: 'line' }),
    savedLater: (await tracer.save()).length,
  };
}

const FRAME = [
  'zone frame',
  '  zone effects',
  '    submit submit',
  '      dispatch blur',
  '      dispatch blur',
];

function save(name, { saved }) {
  fs.writeFileSync(inFolder(name), Uint8Array.from(saved));
  return inFolder(name);
}

test('a page gets its zones, the same result as untraced, and a trace that report reads', async () => {
  const page = await openPage('app?secret=1');
  const untraced = await page.evaluate(traceFrames, { options: { enabled: false } });
  const traced = await page.evaluate(traceFrames, { options: { stacks: true } });
  expect(page.errors).toEqual([]);
  expect(traced).toMatchObject({
    result: untraced.result,
    features: untraced.features,
    lines: Array(4).fill(FRAME).flat(),
  });
  expect(traced.rows).toMatchObject([{ name: expect.stringMatching(/^kit\.mjs:\d+/), count: 8 }]);
  expect(traced.savedLater).toBe(traced.saved.length);

  const report = JSON.parse(
    (await runCli(['report', '--format=json', save('page.gputrace', traced)])).stdout,
  );
  expect(report).toMatchObject({
    complete: true,
    dropped: 1,
    processes: [{ command: expect.stringMatching(/:\d+\/app$/) }],
  });
  expect(report.zones.find(({ name }) => name === 'blur')).toMatchObject({ kind: 'dispatch', count: 8 });
  expect(report.findings.map(({ type }) => type)).toContain('verdict');
});

test('with keep, a page saves its newest work', async () => {
  const page = await openPage();
  const traced = await page.evaluate(traceFrames, { dispatches: 500, options: { keep: { bytes: 16_000 } } });
  expect(page.errors).toEqual([]);
  expect(traced.saved.length).toBeLessThanOrEqual(16_000);
  const { zones, complete } = await readZones(save('newest.gputrace', traced));
  const frames = new Set(zones.filter(({ name }) => name === 'blur').map(({ frame }) => frame));
  expect({ complete, hasFirst: frames.has(0), hasLast: frames.has(3) }).toEqual({
    complete: true,
    hasFirst: false,
    hasLast: true,
  });
});

test('concurrent zones get the work of their own calls, and share what comes after an await', async () => {
  const page = await openPage();
  const zones = await page.evaluate(async () => {
    const [{ createGpuTracer }, { openDevice }] = await Promise.all([
      import('./web.mjs'),
      import('./kit.mjs'),
    ]);
    const tracer = createGpuTracer();
    const { device, kernel, run } = await openDevice(globalThis.navigator.gpu);
    const request = (name, awaitsFirst) =>
      tracer.zone(name, async () => {
        if (awaitsFirst) await null;
        run(kernel(`${name} work`));
        await device.queue.onSubmittedWorkDone();
      });
    await Promise.all([request('a'), request('b')]);
    await Promise.all([request('c', true), request('d', true)]);
    const list = [...(await tracer.close())].filter(({ kind }) => kind !== 'submit');
    return list.map(({ name, enclosing, shared }) =>
      [name, enclosing, shared && 'shared'].filter(Boolean).join(', '),
    );
  });
  expect(zones.sort()).toEqual([
    'a',
    'a work, a',
    'b',
    'b work, b',
    'c work',
    'c, shared',
    'd work',
    'd, shared',
  ]);
});

test('a Worker is traced too', async () => {
  fs.writeFileSync(inFolder('worker.mjs'), `postMessage(await (${traceFrames})({}));`);
  const page = await openPage();
  const { lines } = await page.evaluate(
    () =>
      new Promise((done, fail) =>
        Object.assign(new globalThis.Worker('worker.mjs', { type: 'module' }), {
          onmessage: ({ data }) => done(data),
          onerror: fail,
        }),
      ),
  );
  expect([lines, page.errors]).toEqual([Array(4).fill(FRAME).flat(), []]);
});

test('diff reads the traces of two pages, and finds the added runs', async () => {
  const files = [];
  for (const dispatches of [2, 40])
    files.push(
      save(`${dispatches}.gputrace`, await (await openPage()).evaluate(traceFrames, { dispatches })),
    );
  const { status, stdout } = await runCli(['diff', '--per=program', ...files]);
  expect(status).not.toBe(2);
  expect(stdout).toMatch(/^blur .* 8 \/ 160 /m);
});

test('a saved trace stops at maxSavedBytes, while the tracer goes on', async () => {
  const traced = await (
    await openPage()
  ).evaluate(traceFrames, { dispatches: 2500, options: { maxSavedBytes: 64_000 } });
  const { warnings, complete } = await readZones(save('full.gputrace', traced));
  expect(traced.saved.length).toBeLessThan(64_200);
  expect(traced.rows[0].count).toBe(10_000);
  expect({ warnings, complete }).toEqual({
    warnings: expect.arrayContaining([expect.stringContaining('maxSavedBytes')]),
    complete: true,
  });
});

test('options of Node, and a page without WebGPU and WebGL, get coded errors', async () => {
  const codes = await (
    await openPage()
  ).evaluate(async () => {
    const { createGpuTracer } = await import('./web.mjs');
    Object.defineProperty(globalThis.navigator, 'gpu', { value: undefined });
    delete globalThis.WebGLRenderingContext;
    return Promise.all(
      [{ output: 'file' }, {}].map((options) =>
        (async () => createGpuTracer(options))().catch(({ code }) => code),
      ),
    );
  });
  expect(codes).toEqual(['ERR_INVALID_OPTION', 'ERR_UNSUPPORTED']);
});

test('esbuild bundles it by its name, with no polyfill and no warning', async () => {
  const contents = `import { createGpuTracer } from 'gpu-tracer/web'; export const stats = createGpuTracer().stats();`;
  const { warnings, metafile } = buildSync({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    format: 'esm',
    metafile: true,
    outfile: inFolder('bundle.js'),
  });
  expect([warnings, Object.keys(metafile.inputs)]).toEqual([[], ['dist/web.mjs', '<stdin>']]);
  expect(await (await openPage()).evaluate(async () => (await import('./bundle.js')).stats)).toMatchObject({
    delivered: 0,
  });
});
