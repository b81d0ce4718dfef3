// The option `triggers`.
const fs = require('node:fs');
const path = require('node:path');
const { openTrace } = require('../..');
const { temporaryDirectory } = require('../support/process');
const { launch, runProgram } = require('../support/program');

const directory = temporaryDirectory();
const newFolder = () => fs.mkdtempSync(path.join(directory, 'traces-'));

/** The report on each trace in a folder, oldest first. */
function reportsIn(folder) {
  const files = fs.readdirSync(folder).filter((name) => name.endsWith('.gputrace'));
  return Promise.all(
    files.sort().map(async (name) => {
      const report = await (await openTrace(path.join(folder, name))).report();
      const { why } = report.findings.find(({ type }) => type === 'snapshot');
      return { name, why, complete: report.complete, rows: report.zones.map((row) => row.name) };
    }),
  );
}

/** The simulated clock skips this long, which no pause of a busy machine reaches. */
const SLOW_MS = 100_000;

test.each([
  [
    'a zone that is slow on the host',
    { zoneMs: 50_000 },
    'host',
    /^slow-zone-/,
    /"request" took 100 s, which is over the limit of 50\.0 s/,
  ],
  ['a kernel with a limit of its own', { zoneMs: { big: 1 } }, 'gpu', /^slow-zone-/, /"big" took 2\.00 ms/],
  ['a slow frame', { frameMs: 50_000 }, 'host', /^slow-frame-/, /frame 5 took 100 s/],
  ['a lost device', {}, 'lost', /^device-lost-/, /a device was lost/],
])('%s is saved with what came before', async (_, triggers, fault, name, why) => {
  const folder = newFolder();
  const { saves, stats } = await runProgram(
    async ({ open, pause, sim }, { triggers, fault, slowMs }) => {
      const saves = [];
      const { gpu, tracer, queue } = open({
        detail: 'dispatch',
        triggers: { ...triggers, onSave: (save) => saves.push(save) },
      });
      for (let i = 0; i < 8; i++) {
        await tracer.zone('request', async () => {
          const isBig = i === 5 && fault === 'gpu';
          gpu.run((commands) => commands.dispatch(isBig ? 2e6 : 100, 1, isBig ? 'big' : 'small'));
          if (i === 5 && fault === 'host') await pause(slowMs);
        });
        tracer.frame();
      }
      if (fault === 'lost') {
        tracer.collect();
        sim.set({ hold: true });
        queue.submit([gpu.record((commands) => commands.dispatch(1))]);
        sim.set({ deviceLost: true });
      }
      await tracer.close();
      return { saves, stats: tracer.stats() };
    },
    { simulatedClock: true, args: { triggers: { ...triggers, folder }, fault, slowMs: SLOW_MS } },
  );
  const reports = await reportsIn(folder);
  expect(reports).toEqual([
    {
      name: expect.stringMatching(name),
      why: expect.stringMatching(why),
      complete: true,
      rows: expect.arrayContaining(['small']),
    },
  ]);
  expect(saves).toEqual([{ file: path.join(folder, reports[0].name), why: reports[0].why }]);
  expect(stats.triggers).toEqual({ saved: 1, skipped: 0 });
});

/** Ends one slow zone after another, and waits for each file that is due. */
async function storm({ open, sleep }, { triggers, count }) {
  const { gpu, tracer } = open({
    keep: { seconds: 0.2 },
    triggers: { ...triggers, zoneMs: 1e-6, onSave() {} },
  });
  for (let i = 1; i <= count; i++) {
    tracer.zone(`request ${i}`, () => gpu.run((commands) => commands.dispatch(10)));
    const isDone = ({ saved, skipped }) => saved + skipped >= i;
    while (!isDone(tracer.stats().triggers)) await sleep(5);
  }
  await tracer.close();
  return tracer.stats().triggers;
}

test('a storm saves three files, and counts the rest', async () => {
  const folder = newFolder();
  expect(await runProgram(storm, { args: { triggers: { folder }, count: 200 } })).toEqual({
    saved: 3,
    skipped: 197,
  });
  expect(fs.readdirSync(folder)).toHaveLength(3);
});

test('only the newest files stay, over restarts too, and no other file is removed', async () => {
  const folder = newFolder();
  const own = ['notes.txt', 'slow-zone-mine.gputrace.bak'];
  for (const name of own) fs.writeFileSync(path.join(folder, name), '');
  for (const count of [2, 5])
    await runProgram(storm, { args: { triggers: { folder, intervalMs: 0, maxFiles: 2 }, count } });
  expect((await reportsIn(folder)).map(({ why }) => /request \d+/.exec(why)[0])).toEqual([
    'request 4',
    'request 5',
  ]);
  expect(fs.readdirSync(folder)).toEqual(expect.arrayContaining(own));
});

test.each(['exit', 'throw', 'return'])(
  'a file that is due is written when the program ends by %s',
  async (ending) => {
    const folder = newFolder();
    const { status, stderr } = await launch(
      ({ open }, { folder, ending }) => {
        const { gpu, tracer } = open({ triggers: { zoneMs: 1e-6, folder } });
        tracer.zone('last', () => gpu.run((commands) => commands.dispatch(10)));
        if (ending === 'exit') process.exit(3);
        if (ending === 'throw') throw new Error('crash');
      },
      { args: { folder, ending } },
    );
    expect(status).toBe({ exit: 3, throw: 1, return: 0 }[ending]);
    expect(await reportsIn(folder)).toMatchObject([{ complete: true, rows: ['last'] }]);
    expect(stderr).toMatch(/gpu-tracer: There is a trace in .*slow-zone-/);
  },
);

test('a file says so if its zone did not fit, and an onSave that fails only warns', async () => {
  const folder = newFolder();
  const { status, stderr } = await launch(
    async ({ open }, folder) => {
      const onSave = () => Promise.reject(new Error('no upload'));
      const { gpu, tracer, finish } = open({
        keep: { bytes: 20_000 },
        triggers: { zoneMs: 1e-6, folder, onSave },
      });
      tracer.zone('long', () => {
        for (let i = 0; i < 2000; i++) gpu.run((commands) => commands.dispatch(10));
      });
      await finish();
    },
    { args: folder },
  );
  expect([status, stderr]).toEqual([0, expect.stringMatching(/onSave failed for .*: no upload/)]);
  const { warnings } = await (await openTrace(path.join(folder, fs.readdirSync(folder)[0]))).report();
  expect(warnings).toContainEqual(expect.stringMatching(/was saved is not in it.*Raise keep\.bytes/));
});

test('a process that is killed during a save leaves no trace file, and the next start clears up', async () => {
  const folder = newFolder();
  const { signal } = await launch(
    async ({ open, require, sleep }, folder) => {
      const fs = require('node:fs');
      const { gpu, tracer, queue } = open({
        detail: 'dispatch',
        overhead: 100,
        triggers: { zoneMs: { slow: 1e-6 }, folder },
      });
      const buffer = gpu.record((commands) => Array.from({ length: 2000 }, () => commands.dispatch(1)));
      for (let i = 0; i < 100; i++) queue.submit([buffer]).wait();
      tracer.zone('slow', () => queue.submit([buffer]).wait());
      // Each piece of the file takes a turn of the event loop.
      while (!fs.readdirSync(folder).some((name) => fs.statSync(`${folder}/${name}`).size > 0))
        await new Promise(setImmediate);
      process.kill(process.pid, 'SIGKILL');
      await sleep(1000);
    },
    { args: folder },
  );
  expect(signal).toBe('SIGKILL');
  expect(fs.readdirSync(folder)).toEqual([expect.stringMatching(/^\..*\.partial$/)]);
  await runProgram(({ open }, folder) => open({ triggers: { folder } }).finish(), { args: folder });
  expect(fs.readdirSync(folder)).toEqual([]);
});

test('a folder that cannot be written is refused at once, and one that fails later only warns', async () => {
  const folder = newFolder();
  const { value, stderr, status } = await launch(
    async ({ open, failure, require }, folder) => {
      const fs = require('node:fs');
      const { gpu, tracer, finish } = open({ triggers: { zoneMs: 1e-6, folder } });
      fs.rmdirSync(folder);
      fs.writeFileSync(folder, '');
      tracer.zone('request', () => gpu.run((commands) => commands.dispatch(10)));
      await finish();
      return [await failure(() => open({ triggers: { folder } })), tracer.stats().triggers.saved];
    },
    { args: folder },
  );
  expect({ status, value }).toEqual({ status: 0, value: ['ERR_OUTPUT', 0] });
  expect(stderr).toMatch(/Cannot save the trace/);
});

test("with OpenTelemetry, the slow request's span and its GPU span name the file, and no others do", async () => {
  const folder = newFolder();
  const named = await runProgram(
    async ({ open, require, pause }, { folder, slowMs }) => {
      const { instrument, inSpan, exported } = require('../otel/sdk').startSdk();
      const { trace } = require('@opentelemetry/api');
      const { gpu, tracer, finish } = open({ triggers: { zoneMs: slowMs / 2, folder, onSave() {} } });
      instrument(tracer);
      const requests = [];
      for (const name of ['quick', 'slow', 'later'])
        await inSpan(`GET /${name}`, () => {
          requests.push(trace.getActiveSpan());
          return tracer.zone(
            name,
            () => (gpu.run((commands) => commands.dispatch(10)), pause(name === 'slow' ? slowMs : 0)),
          );
        });
      await finish();
      return [...requests, ...(await exported()).spans].map(({ name, attributes }) => [
        name,
        attributes['gpu.trace.file'],
      ]);
    },
    { simulatedClock: true, args: { folder, slowMs: SLOW_MS } },
  );
  const file = path.join(folder, fs.readdirSync(folder)[0]);
  expect(named).toHaveLength(6);
  expect(named.filter(([, each]) => each)).toEqual([
    ['GET /slow', file],
    ['slow', file],
  ]);
});
