// How the run of a page ends, and what it leaves behind.
const fs = require('node:fs');
const path = require('node:path');
const { browserOf, startPage, tracePage } = require('../support/pages/run');
const { PAGES, useSite, workingPage } = require('../support/pages/site');
const { newFolder } = require('../support/run/run');

const urlOf = useSite(PAGES, {
  once: workingPage("await work('once', 3)"),
  forever: workingPage("const submit = await work('first'); setInterval(await work('later'), 20)"),
  closing: workingPage("await work('last', 3); close(); await new Promise(() => {})"),
  asking: workingPage("alert('hello'); await work(`${confirm('sure?')}`)"),
  stuck: workingPage(
    "await work('before', 3); await new Promise(() => setTimeout(() => { for (;;); }, 100))",
  ),
  reloading: workingPage(`
    const submit = await work('load', 100);
    for (let i = 0; i < 100; i++) await (submit(), submit.device.queue.onSubmittedWorkDone());
    sessionStorage.loads = +(sessionStorage.loads ?? 0) + 1;
    if (sessionStorage.loads < 3) await new Promise(() => location.reload())`),
  leaving: workingPage(`
    const submit = await work('long', 1, 300000);
    for (let i = 0; i < 20; i++) submit();
    await new Promise(() => location.assign('/once'))`),
  back: workingPage(`
    const submit = await work('kept');
    await new Promise((done) => {
      addEventListener('pageshow', ({ persisted }) => persisted && done());
      setTimeout(() => location.assign('/turning'), 100);
    });
    await (submit(), submit.device.queue.onSubmittedWorkDone())`),
  turning: '<script>setTimeout(() => history.back(), 100)</script>',
});

const processesOf = (group) =>
  fs.readdirSync('/proc').filter((pid) => {
    try {
      const [state, , found] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
      return +found === group && state !== 'Z';
    } catch {
      return false;
    }
  });

function listeningSocketsOf(pids) {
  const tables = ['tcp', 'tcp6'].map((name) => `/proc/net/${name}`).filter(fs.existsSync);
  const rows = tables
    .flatMap((file) => fs.readFileSync(file, 'utf8').split('\n'))
    .map((row) => row.trim().split(/\s+/));
  const listening = rows.filter((row) => row[3] === '0A').map((row) => `socket:[${row[9]}]`);
  const linksOf = (pid) =>
    fs.readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
      try {
        return fs.readlinkSync(`/proc/${pid}/fd/${fd}`);
      } catch {
        return [];
      }
    });
  return pids.flatMap(linksOf).filter((link) => listening.includes(link));
}

test.each([
  ['SIGINT', { status: 0 }],
  ['SIGTERM', { signal: 'SIGTERM' }],
])(
  '%s ends it with a summary. The browser has no open port, and leaves nothing behind',
  async (signal, ending) => {
    const [HOME, TMPDIR] = [newFolder(), newFolder()];
    const run = startPage(urlOf('once'), {
      ending: [],
      env: { HOME, TMPDIR, XDG_CONFIG_HOME: path.join(HOME, '.config') },
    });
    await run.waitFor(/The page has stopped using the GPU. Press Ctrl-C/);
    const browser = browserOf(run.child);
    expect(listeningSocketsOf([run.child.pid, browser])).toEqual([]);
    expect(fs.readdirSync(TMPDIR).join()).toContain('gpu-tracer-browser-');
    run.child.kill(signal);
    expect(await run.done).toMatchObject({
      ...ending,
      stderr: expect.stringContaining('The trace is in app.gputrace'),
    });
    expect(await run.read()).toMatchObject({ kernels: ['once', 'once', 'once'], complete: true });
    expect(
      fs.readdirSync(TMPDIR).filter((name) => !name.startsWith('gpu-tracer-') || name.includes('browser')),
    ).toEqual([]);
    expect(fs.existsSync(path.join(HOME, '.config/chromium'))).toBe(false);
    expect(processesOf(browser)).toEqual([]);
  },
);

test('--duration ends it, and --delay leaves the start out', async () => {
  const run = await tracePage(urlOf('forever'), { ending: ['--delay=6', '--duration=1'] });
  const { kernels, complete, dropped } = await run.read();
  expect([new Set(kernels), complete, dropped, run.status]).toEqual([new Set(['later']), true, 0, 0]);
});

test('closing the window ends it', async () => {
  const run = await tracePage(urlOf('closing'), {
    ending: [],
    flags: ['--browser-arg=--blink-settings=allowScriptsToCloseWindows=true'],
  });
  expect([run.status, await run.read()]).toMatchObject([
    0,
    { kernels: ['last', 'last', 'last'], complete: true },
  ]);
});

test('a dialog does not hold up a headless page', async () => {
  expect((await (await tracePage(urlOf('asking'))).read()).kernels).toEqual(['false']);
});

test('a page that never yields again does not hold up the end', async () => {
  const run = startPage(urlOf('stuck'));
  await run.waitFor(/Tracing/);
  while (fs.statSync(run.trace).size === 0 || (await run.read()).kernels.length < 3)
    await new Promise((done) => setTimeout(done, 200));
  await new Promise((done) => setTimeout(done, 300));
  run.child.kill('SIGINT');
  expect((await run.done).stderr).toContain('The run ended before --until was true.');
  expect((await run.read()).kernels).toHaveLength(3);
});

test('reloads lose nothing that had finished', async () => {
  const run = await tracePage(urlOf('reloading'), { flags: ['--overhead=off'] });
  const { dispatches, dropped, warnings, complete } = await run.read();
  expect([dispatches.length, dropped, warnings, complete]).toEqual([600, 0, [], true]);
});

test('work that is still running at a navigation is counted, and the summary says so', async () => {
  const run = await tracePage(urlOf('leaving'));
  const { kernels, dropped } = await run.read();
  // Each submit has a zone of its own too.
  expect([kernels.length + dropped / 2, dropped > 0]).toEqual([24, true]);
  expect(run.stderr).toMatch(/When the page http:\S+\/leaving ended, \d+ zones had not been read/);
});

test('a page that comes back from the back/forward cache goes on in the same process', async () => {
  const run = await tracePage(urlOf('back'), { flags: ['--duration=60'] });
  expect((await run.read()).kernels).toEqual(['kept', 'kept']);
  expect((await run.report()).processes).toHaveLength(1);
});
