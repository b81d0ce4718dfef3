// What the run of a page says it ran on, and what went wrong.
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { once } = require('node:events');
const { transformSync } = require('esbuild');
const { tracePage } = require('../support/pages/run');
const { PAGES, pageWith, useSite, workingPage } = require('../support/pages/site');
const { runCli } = require('../support/process');
const { newFolder } = require('../support/run/run');

const SECRET = 'not-a-real-token';
const urlOf = useSite(PAGES, {
  working: workingPage("await work('kernel')"),
  plain: workingPage(''),
  webgl: workingPage("document.createElement('canvas').getContext('webgl2')"),
  adapter: workingPage('await navigator.gpu.requestAdapter()'),
  throwing: workingPage(`await work('kernel');
    reportError(new TypeError('no model at https://me:${SECRET}@models.invalid/a?key=${SECRET}\\x1b[2J'));
    reportError(new Error('second'))`),
  handled: workingPage(`const failed = Promise.reject(new Error('late'));
    await work('kernel');
    await failed.catch(() => new Promise((done) => setTimeout(done, 100)))`),
  invalid: workingPage(`const { device } = await work('kernel');
    device.createBuffer({ size: 4, usage: 0 });
    await device.queue.onSubmittedWorkDone()`),
  incomplete: pageWith("import '/missing.js'; document.title = 'done'"),
  silent: () => {},
  compiled: '<link rel="icon" href="data:,"><script type="module" src="/app.js"></script>',
  'app.js': transformSync('type A = 1;\n\n\ndocument.title = "done";\nthrow new Error("typed");', {
    loader: 'ts',
    sourcefile: 'src/app.ts',
    sourcemap: 'inline',
  }).code,
});

/** The first paragraph of the summary. */
const leadOf = ({ stderr }) => stderr.split('\n').slice(1).join('\n').trim().split('\n\n')[0];

test('a software driver is the first thing on the screen, with a remedy', async () => {
  const run = await tracePage(urlOf('working'));
  expect(leadOf(run)).toMatch(/^The browser fell back to software \(SwiftShader.*\), so .* a GPU\. \w.+\.$/);
  expect(run.stderr.split('\n').length).toBeLessThanOrEqual(26);
});

test('an error comes before it, without secrets or control characters, and stays out of the trace', async () => {
  const run = await tracePage(urlOf(`throwing?key=${SECRET}`));
  expect(leadOf(run)).toMatch(
    /^The page threw TypeError: no model at https:\/\/models.invalid\/a at throwing:2, and then 1 more\./,
  );
  expect([run.status, (await run.read()).kernels]).toEqual([1, ['kernel']]);
  expect(run.stderr).not.toContain(SECRET);
  expect(fs.readFileSync(run.trace, 'latin1')).not.toMatch(new RegExp(`${SECRET}|no model`));
});

test("an error's line goes through the source map", async () => {
  expect(leadOf(await tracePage(urlOf('compiled')))).toBe(
    'gpu-tracer: Nothing was traced. The page threw Error: typed at src/app.ts:5.',
  );
});

test('a rejection that is handled late is no error', async () => {
  expect(await tracePage(urlOf('handled'))).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining('threw'),
  });
});

test("WebGPU's own errors are shown", async () => {
  expect((await tracePage(urlOf('invalid'))).stderr).toMatch(
    /Warning: WebGPU refused some of the page's work: Buffer usages/,
  );
});

test.each([
  ['plain', 0, /The page used no GPU.* check --until/],
  ['adapter', 0, /The page used no GPU: it requested no WebGPU device/],
  ['webgl', 0, /The page used no GPU.* drew nothing with WebGL/],
  ['missing.html', 1, /The page did not load: its server answered with status 404\. Check its URL/],
  ['incomplete', 1, /A script did not load: \S+missing.js.* 404.* ended before --until was true/],
])('the page "%s" gives no trace, and says why', async (name, status, pattern) => {
  const run = await tracePage(urlOf(name));
  expect(leadOf(run)).toMatch(/^gpu-tracer: Nothing was traced\./);
  expect([run.status, run.stderr, fs.readdirSync(run.cwd)]).toEqual([
    status,
    expect.stringMatching(pattern),
    [],
  ]);
});

test('a server that is not running, or does not answer, is named', async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  expect(await tracePage(`localhost:${port}`)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/did not load: net::ERR_CONNECTION_REFUSED\. Start its server first/),
  });
  expect((await tracePage(urlOf('silent'), { ending: ['--duration=1'] })).stderr).toContain(
    'its server had not answered',
  );
});

test('a page that is not a secure context is told from one that needs no GPU', async () => {
  const flags = ['--browser-arg=--host-resolver-rules=MAP insecure.test 127.0.0.1, MAP * ~NOTFOUND'];
  const run = await tracePage(urlOf('plain').replace('127.0.0.1', 'insecure.test'), { flags });
  expect(run.stderr).toContain('and has no WebGPU, because it is not from https or localhost.');
});

test('a file is opened as a page', async () => {
  const cwd = newFolder();
  fs.copyFileSync(path.join(PAGES, 'work.js'), path.join(cwd, 'work.js'));
  fs.writeFileSync(
    path.join(cwd, 'a page.html'),
    workingPage("await work('local')").replace('/work.js', 'work.js'),
  );
  const run = await tracePage('a page.html', { cwd });
  expect((await run.read()).kernels).toEqual(['local']);
  expect(fs.readFileSync(run.trace, 'latin1')).not.toContain(cwd);
});

test.each([
  [['--browser=/no/such/browser', 'URL'], /Cannot start the browser \/no\/such\/browser: .*ENOENT/],
  [
    ['--browser=/bin/ls', 'URL'],
    /Cannot start the browser \/bin\/ls: it ended with status 2\..*It printed:\n.*unrecognized option/s,
  ],
  [['URL', '--until', 'a ==== b'], /--until is not an expression/],
  [['URL', '--browser-arg', 'headless'], /Give a flag of the browser/],
  [['URL', 'URL'], /Name one page/],
  [['http://'], /not a valid URL/],
  [['--counters', 'URL'], /--counters is for a command, and has no effect on a page/],
  [['--headless', '--', 'node'], /--headless is for a page, and has no effect on a command/],
  [['--attach=1', '--browser=chrome'], /--browser is for a browser that is started/],
  [['--reload', 'URL'], /Add --attach/],
])('run %j is refused', async (args, pattern) => {
  const cwd = newFolder();
  const ended = await runCli(['run', ...args.map((arg) => (arg === 'URL' ? urlOf('plain') : arg))], { cwd });
  expect([ended.status, ended.stderr, fs.readdirSync(cwd)]).toEqual([2, expect.stringMatching(pattern), []]);
});

test('without a browser, it says what to install', async () => {
  const ended = await runCli(['run', urlOf('plain')], {
    cwd: newFolder(),
    env: { PATH: newFolder(), CHROME_PATH: '' },
  });
  expect(ended).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('No Chrome, Chromium or Edge was found'),
  });
});
