// gpu-tracer/playwright under Playwright's own runner, with the manual's examples as they are written.
const fs = require('node:fs');
const path = require('node:path');
const { blocksOf, needsBrowser, pages } = require('../docs/support/markdown');
const { createProject } = require('../docs/support/project');
const { findChromium } = require('../support/outputs/browser');
const { LOOPBACK_ONLY } = require('../support/pages/run');
const { KIT_FOLDER } = require('../support/pages/scenes');
const { pageWith, useSite } = require('../support/pages/site');
const { root, temporaryDirectory } = require('../support/process');
const { readZones } = require('../support/trace');

const playwright = path.join(root, 'node_modules/@playwright');
const project = createProject(temporaryDirectory(), { 'node_modules/@playwright': playwright });
const exampleOf = (entry) =>
  pages.flatMap(blocksOf).find((block) => needsBrowser(block) && block.code.includes(`'${entry}'`)).code;

const OPEN = `const kit = await (await import('/kit.mjs')).openDevice(navigator.gpu), blur = kit.kernel('blur');`;
/** It asks for its device in its first line, which leaves the recorder the least time. */
const WORKER = `navigator.gpu.requestAdapter().then((adapter) => adapter.requestDevice()).then(async (device) => {
  device.queue.submit([device.createCommandEncoder().finish()]);
  await device.queue.onSubmittedWorkDone();
  postMessage(0);
});`;
const WORKERS = 20;

const url = useSite(project.folder, {
  'kit.mjs': fs.readFileSync(path.join(KIT_FOLDER, 'kit.mjs')),
  'index.html': pageWith(`${OPEN}
    for (let i = 0; i < 5; i++) await new Promise((done) => requestAnimationFrame(() => done(kit.run(blur, blur))));
    document.title = 'done';`),
  'worker.js': WORKER,
  'gl-kit.mjs': fs.readFileSync(path.join(root, 'test/support/webgl/pages/kit.mjs')),
  webgl: pageWith(`const { frames, openGl } = await import('/gl-kit.mjs'), { program, draw } = openGl();
    program('work')();
    await frames(5, draw);
    document.title = 'done';`),
  workers:
    pageWith(`const blob = URL.createObjectURL(new Blob([${JSON.stringify(WORKER)}], { type: 'text/javascript' }));
    for (let i = 0; i < ${WORKERS}; i++) {
      const worker = new Worker(i % 3 ? 'worker.js' : blob, { type: i % 2 ? 'module' : 'classic' });
      await new Promise((done) => (worker.onmessage = done));
      worker.terminate();
    }
    const frame = document.body.appendChild(document.createElement('iframe'));
    frame.src = '//localhost:' + location.port + '/frame';
    onmessage = () => (document.title = 'done');`),
  // It is of another site, and so in a process of its own.
  frame: pageWith("new Worker('worker.js').onmessage = () => parent.postMessage(0, '*');"),
  'scene.mjs': `${OPEN} export const drawFrame = () => (kit.run(blur), kit.device.queue.onSubmittedWorkDone());`,
  own: `<script type="importmap">{ "imports": { "gpu-tracer/web": "/node_modules/gpu-tracer/dist/web.mjs" } }</script>
    ${pageWith(`${exampleOf('gpu-tracer/web')} document.title = 'done';`)}`,
});

const SPEC = `const { expect, test } = require('gpu-tracer/playwright');
  const load = async (page, path) => (await page.goto(path), expect(page).toHaveTitle('done', { timeout: 120_000 }));

  test('Workers', async ({ page, gpuTrace }) => {
    await load(page, '/workers');
    expect((await (await gpuTrace()).report()).counts.submits).toBe(${WORKERS + 1});
  });

  test.describe(() => {
    test.use({ gpuTraceOptions: { stacks: true } });
    test.beforeEach(({ page }) => load(page, '/'));
    test('hook', async ({ gpuTrace }) => expect((await (await gpuTrace()).report()).counts.dispatches).toBe(10));
  });

  test('own tracer', async ({ page, gpuTrace }) => {
    await load(page, '/own');
    const saved = await require('gpu-tracer').openTrace(Uint8Array.from(await page.evaluate(() => [...window.trace])));
    for (const trace of [saved, await gpuTrace()]) expect((await trace.report()).counts.dispatches).toBe(30);
  });

  test('WebGL', async ({ page, gpuTrace }) => {
    await load(page, '/webgl');
    expect((await (await gpuTrace()).report()).counts).toMatchObject({ draws: 5, perFrame: { draws: 1 } });
  });

  test('no device', async ({ page, gpuTrace }) => (await page.goto('/empty'), gpuTrace()));

  test.describe(() => {
    test.use({ page: ({}, use) => use({}) });
    test('other browser', ({ gpuTrace }) => gpuTrace());
  });`;

/** By title. */
const results = {};

beforeAll(async () => {
  project.write('manual.spec.mjs', exampleOf('gpu-tracer/playwright'));
  project.write('own.spec.cjs', SPEC);
  const plain = { executablePath: findChromium(), args: [LOOPBACK_ONLY, '--site-per-process'] };
  const options = { ...plain, args: [...plain.args, '--enable-unsafe-webgpu'] };
  project.write(
    'playwright.config.mjs',
    `export default { timeout: 150_000, workers: 1, use: { baseURL: '${url()}' }, projects: [
      { grepInvert: /other browser/, use: { launchOptions: ${JSON.stringify(options)} } },
      { name: 'plain', grep: /no device|WebGL/, use: { launchOptions: ${JSON.stringify(plain)} } },
      { name: 'firefox', grep: /other browser/, use: { browserName: 'firefox' } },
    ] };`,
  );
  // Playwright refuses to run where it sees jest's variable.
  const command = [process.execPath, path.join(playwright, 'test/cli.js'), 'test', '--reporter=json'];
  const { stdout } = await project.run('env', '--unset=JEST_WORKER_ID', ...command);
  const specsOf = ({ specs = [], suites = [] }) => [...specs, ...suites.flatMap(specsOf)];
  for (const { title, tests } of specsOf(JSON.parse(stdout)))
    for (const test of tests) results[`${test.projectName} ${title}`.trim()] = test.results[0];
});

test.each([
  ["the manual's test passes, through import", 'a frame stays within its budget'],
  ['the work of every Worker is counted, through require', 'Workers'],
  ['a page that a hook has loaded is traced', 'hook'],
  ["the manual's page saves its own trace, and is in the test's too", 'own tracer'],
  ["WebGL is counted with Playwright's own flags", 'plain WebGL'],
])('%s', (_, title) => expect(results[title]).toMatchObject({ status: 'passed', errors: [] }));

test('the trace is attached to the result, with the stacks that were asked for', async () => {
  const [{ name, path: file }] = results.hook.attachments;
  const { stack } = (await readZones(file)).zones.find(({ kind }) => kind === 'dispatch');
  expect([name, stack[0].file]).toEqual(['page.gputrace', 'kit.mjs']);
});

test.each([
  ['no device', 'The page requested no WebGPU device'],
  ['plain no device', '--enable-unsafe-webgpu'],
  ['firefox other browser', 'Only Chromium'],
])('"%s" fails with its remedy', (title, text) => expect(results[title].error.message).toContain(text));
