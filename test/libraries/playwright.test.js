// The manual's page and its Playwright test, as they are written.
const fs = require('node:fs');
const path = require('node:path');
const { blocksOf, needsBrowser } = require('../docs/support/markdown');
const { createProject } = require('../docs/support/project');
const { root, temporaryDirectory } = require('../support/process');
const { useSite } = require('../support/pages/site');
const { launchOptions } = require('../support/webgpu-queries/page');

const playwright = path.join(__dirname, 'programs/node_modules/@playwright');
const project = createProject(temporaryDirectory(), { 'node_modules/@playwright': playwright });
const inProject = (file) => path.join(project.folder, file);
const serverUrl = useSite(project.folder);

/** Runs the test on a scene whose kernel has this many rounds. */
function testScene(rounds) {
  project.write(
    'scene.mjs',
    `const { openDevice } = await import('./kit.mjs');
    const { device, kernel, run } = await openDevice(navigator.gpu);
    const pipeline = kernel('blur', { rounds: ${rounds} });
    export const drawFrame = () => (run(pipeline), device.queue.onSubmittedWorkDone());`,
  );
  // Playwright refuses to run where it sees jest's variable.
  return project.run(
    'env',
    '--unset=JEST_WORKER_ID',
    process.execPath,
    path.join(playwright, 'test/cli.js'),
    'test',
    '--reporter=line',
  );
}

test("it fails when the page's GPU time grows, and passes when it shrinks", async () => {
  const [page, spec] = blocksOf('docs/guides/webgpu.md').filter(needsBrowser);
  const imports = { 'gpu-tracer/web': '/node_modules/gpu-tracer/dist/web.mjs' };
  project.write(
    'index.html',
    `<script type="importmap">${JSON.stringify({ imports })}</script><script type="module">${page.code}</script>`,
  );
  project.write('gpu.spec.mjs', spec.code);
  fs.copyFileSync(path.join(root, 'test/support/webgpu-queries/kit.mjs'), inProject('kit.mjs'));
  const config = { timeout: 150_000, use: { baseURL: serverUrl(), launchOptions: launchOptions() } };
  project.write('playwright.config.mjs', `export default ${JSON.stringify(config)};`);
  const keepAsBaseline = () => fs.renameSync(inProject('page.gputrace'), inProject('baseline.gputrace'));

  expect((await testScene(10)).stdout).toContain('Cannot read');
  keepAsBaseline();
  expect(await testScene(3_000_000)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/GPU time.* slower/),
  });
  keepAsBaseline();
  expect(await testScene(10)).toMatchObject({ status: 0 });
});
