// `run --attach`, to a browser that is running.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { chromium } = require('playwright-core');
const { UNTIL_DONE } = require('../support/pages/run');
const { PAGES, useSite, workingPage } = require('../support/pages/site');
const { startRun, traceRun } = require('../support/run/run');
const { launchOptions } = require('../support/webgpu-queries/page');

const urlOf = useSite(PAGES, {
  app: workingPage("globalThis.submit = await work('loaded', 2); globalThis.born = performance.timeOrigin"),
  other: workingPage("await work('other')"),
  'json/version': '<!doctype html>',
});

const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-profile-'));
let context, port, socketPath, page;
beforeAll(async () => {
  const { args, ...options } = launchOptions();
  context = await chromium.launchPersistentContext(profile, {
    ...options,
    args: [...args, '--remote-debugging-port=0'],
  });
  [port, socketPath] = fs.readFileSync(path.join(profile, 'DevToolsActivePort'), 'utf8').split('\n');
  [page] = context.pages();
});
afterAll(async () => {
  await context?.close();
  fs.rmSync(profile, { recursive: true, maxRetries: 10 });
});
beforeEach(async () => {
  await page.goto(urlOf('app'));
  await page.waitForFunction('document.title === "done"');
});

const attached = (endpoint, ...flags) => ({ flags: [`--attach=${endpoint}`, ...flags], driver: false });

/** Traces the browser's pages while `action` runs. */
async function traceWhile(action) {
  const run = startRun([], attached(port));
  await run.waitFor(/Tracing the browser's pages. Only new devices are timed, so reload the page/);
  await action();
  run.child.kill('SIGINT');
  return { ...run, ...(await run.done) };
}

test('with a URL it traces one new tab, closes that, and leaves the others alone', async () => {
  const born = await page.evaluate('born');
  const run = await traceRun([urlOf('other')], attached(`ws://127.0.0.1:${port}${socketPath}`, UNTIL_DONE));
  expect((await run.read()).kernels).toEqual(['other']);
  expect(await page.evaluate(`[born, Symbol.for('gpu-tracer.page.1') in globalThis]`)).toEqual([born, false]);
  const targets = await (await fetch(`http://127.0.0.1:${port}/json/list`)).json();
  expect(targets.filter(({ type }) => type === 'page').map(({ url }) => url)).toEqual([urlOf('app')]);
});

test('--reload traces the open pages from their start', async () => {
  const born = await page.evaluate('born');
  const run = await traceRun([], attached(`http://127.0.0.1:${port}`, '--reload', `--until=born > ${born}`));
  expect((await run.read()).kernels).toEqual(['loaded', 'loaded']);
});

test('a device that is older than the run is explained, and an older error is not shown', async () => {
  await page.evaluate('reportError(new Error("before the run"))');
  const { stderr } = await traceWhile(() => page.evaluate('submit()'));
  expect(stderr).toMatch(/Nothing was traced.* an older one cannot be timed\. Add --reload/);
});

test('the page goes on after a run, and a second run knows the devices of the first', async () => {
  const first = await traceWhile(() =>
    page.evaluate("work('new').then((submit) => (globalThis.later = submit))"),
  );
  await page.evaluate('later(), later.device.queue.onSubmittedWorkDone()');
  const second = await traceWhile(() =>
    page.evaluate('later(), later(), later.device.queue.onSubmittedWorkDone()'),
  );
  expect([(await first.read()).kernels, (await second.read()).kernels]).toEqual([['new'], ['new', 'new']]);
});

test('an endpoint that is not a browser is refused', async () => {
  expect(await traceRun([], attached(urlOf()))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/what answers there is not a browser.*--remote-debugging-port/),
  });
});
