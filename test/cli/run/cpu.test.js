// `run --cpu`, with a Vulkan program on lavapipe.
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { readBatches } = require('../../../dist/decode/read-trace');
const { isSampled } = require('../../../dist/model/host-spans');
const { ACTIVITY } = require('../../support/outputs/host-trace');
const { root } = require('../../support/process');
const { TRACE, newFolder, traceRun } = require('../../support/run/run');

/** `frames(pause)` submits 15 times, and calls `pause` in between. */
const PRELUDE = `
const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const { Device } = require(${JSON.stringify(path.join(root, 'test/support/vulkan'))});
function crunch(ms = 30) {
  for (const end = Date.now() + ms; Date.now() < end; );
}
function frames(pause) {
  const gpu = new Device();
  for (let i = 0; i < 15; i++) {
    gpu.run((commands) => commands.fill(4));
    pause();
  }
  gpu.destroy();
}
`;

async function spansOf(file) {
  const spans = [];
  for await (const { marks } of readBatches(file))
    spans.push(...marks.filter(({ type }) => type === 'hostSpan'));
  return spans;
}

async function trace(body, flags = ['--cpu'], nodeFlags = [], env = {}, cwd = newFolder()) {
  fs.writeFileSync(path.join(cwd, 'app.js'), PRELUDE + body);
  const run = await traceRun([process.execPath, ...nodeFlags, 'app.js'], { flags, cwd, env });
  if (!fs.existsSync(run.trace)) return run;
  const spans = await spansOf(run.trace);
  const { findings, warnings } = await run.report();
  return { ...run, spans, warnings, verdict: findings.find(({ type }) => type === 'verdict') };
}

async function holdsSamplesOfFrames(file) {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.size) return false;
  const spans = await spansOf(file);
  const lastSubmit = spans.filter(({ activity }) => activity === ACTIVITY.submit)[14];
  return lastSubmit && spans.some((span) => isSampled(span) && span.endNs > lastSubmit.endNs);
}

/** Traces `frames(crunch)` and then `rest`, in which `isWritten()` says whether the file has the frames' samples yet. */
async function traceUntilWritten(rest, before = '') {
  const cwd = newFolder();
  const body = `const isWritten = () => require('node:fs').existsSync('written'); ${before} frames(crunch); ${rest}`;
  const run = trace(body, ['--cpu'], [], {}, cwd);
  while (!(await holdsSamplesOfFrames(path.join(cwd, TRACE)))) {
    if (await Promise.race([run, sleep(50)])) break;
  }
  fs.writeFileSync(path.join(cwd, 'written'), '');
  return run;
}

const CRUNCHING = { cause: 'javascript', message: expect.stringMatching(/crunch \(app\.js:[45]\)/) };

test.each([
  ['returns', '', 0],
  ['calls process.exit()', 'process.exit(7);', 7],
  ['throws', 'throw new Error("planted");', 1],
])('the samples of a program that %s are kept', async (_, ending, status) => {
  const run = await trace(`frames(crunch); ${ending}`);
  expect(run).toMatchObject({ status, verdict: CRUNCHING, warnings: [] });
  expect(run.stderr).not.toMatch(/debugger/i);
});

test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])(
  'a loop that never yields keeps its samples after %s',
  async (signal) => {
    const run = await traceUntilWritten(
      `while (!isWritten()) crunch(); process.kill(process.pid, '${signal}'); for (;;);`,
    );
    expect(run).toMatchObject({ signal, stdout: '', verdict: CRUNCHING });
    expect(run.stderr).not.toMatch(/--cpu|debugger/i);
  },
);

test('a program that is killed while it sleeps keeps its samples', async () => {
  const run = await traceUntilWritten(
    `setInterval(() => isWritten() && process.kill(process.pid, 'SIGKILL'), 20);`,
  );
  expect(run).toMatchObject({ signal: 'SIGKILL', verdict: CRUNCHING });
});

test('a loop that was optimized while it ran keeps its samples after a write', async () => {
  // The function is called once, so V8 optimizes only its running loop.
  const { spans } = await trace(`
    const gpu = new Device();
    const { prototype } = require(${JSON.stringify(path.join(root, 'dist/sources/v8/profile'))}).ProfileWriter;
    const { write } = prototype;
    const counter = new Int32Array(new SharedArrayBuffer(4));
    prototype.write = function (...args) { write.apply(this, args); Atomics.add(counter, 0, 1); };
    function hotLoop() {
      let sum = 0;
      while (Atomics.load(counter, 0) < 5) for (let i = 0; i < 1e6; i++) sum = (sum + i) % 7;
      return sum;
    }
    hotLoop();
    gpu.destroy();`);
  const writes = spans.filter(({ name }) => name.text === 'gpu-tracer writes samples');
  const late = spans.filter(
    (span) => isSampled(span) && span.timeNs >= writes[2].endNs && span.endNs <= writes[4].endNs,
  );
  const timeOf = (list) => list.reduce((sum, { timeNs, endNs }) => sum + endNs - timeNs, 0);
  expect(timeOf(late.filter(({ stack }) => stack?.function === 'hotLoop'))).toBeGreaterThan(timeOf(late) / 2);
});

test('a process that has sent itself a signal, and lives on, keeps its profiler to the end', async () => {
  const { spans, verdict } = await trace("process.kill(process.pid, 'SIGWINCH'); frames(crunch);");
  expect(verdict).toMatchObject(CRUNCHING);
  expect(spans.filter(({ name }) => name.text === 'gpu-tracer writes samples')).toHaveLength(1);
});

test("writing samples never replaces the program's formatter of stacks", async () => {
  const run = await traceUntilWritten(
    'while (!isWritten()) crunch();',
    "Object.defineProperty(Error, 'prepareStackTrace', { set: () => console.log('replaced') });",
  );
  expect(run).toMatchObject({ status: 0, stdout: '', verdict: CRUNCHING });
});

test('a termination that comes while samples are written still ends the code that it was meant for', async () => {
  // Writing asks the formatter of stacks about a script that is not on disk, and this one never returns.
  const run = await trace(`
    const gpu = new Device();
    let asked = false;
    Error.prepareStackTrace = () => {
      if (!asked) for (asked = true, require('node:child_process').execSync('kill -INT ' + process.pid); ; );
    };
    try {
      require('node:vm').runInThisContext('for (;;);', { filename: 'endless.ts', breakOnSigint: true });
    } catch ({ code }) {
      console.log(asked, code);
    }
    frames(crunch);`);
  expect(run).toMatchObject({
    status: 0,
    stdout: 'true ERR_SCRIPT_EXECUTION_INTERRUPTED\n',
    verdict: CRUNCHING,
  });
});

test.each([
  ['ends by itself', '', ''],
  ['is terminated while busy', 'crunch(60_000)', 'worker.terminate()'],
  ['is busy when the process exits', 'crunch(60_000)', 'process.exit()'],
  ['is idle when the process exits', 'setInterval(() => {}, 60_000)', 'process.exit()'],
])('the samples of a Worker that %s are kept', async (_, inWorker, inMain) => {
  const { spans, ...run } = await trace(`
    if (isMainThread) {
      const worker = new Worker(__filename).on('message', () => { ${inMain} });
    } else {
      frames(crunch);
      parentPort.postMessage(0);
      ${inWorker};
    }`);
  expect(run).toMatchObject({ status: 0, verdict: CRUNCHING, warnings: [] });
  expect(spans.find(({ activity }) => activity === ACTIVITY.submit).thread.name).toBe('Worker 1');
});

/** The time from the last submit of a Worker to the end of its samples. It is negative if the last ones are lost. */
function sampledAfterWork(spans) {
  const submit = spans.findLast(({ activity }) => activity === ACTIVITY.submit);
  const samples = spans.filter((span) => isSampled(span) && span.thread === submit.thread);
  return samples.at(-1).endNs - submit.timeNs;
}

test.each([
  ['its parent Worker terminates it', 'inner.terminate()', ''],
  ['its parent Worker is terminated', 'parentPort.postMessage(0)', 'outer.terminate()'],
])('a Worker keeps its last samples when %s', async (_, inOuter, inMain) => {
  const { spans, ...run } = await trace(`
    const { workerData } = require('node:worker_threads');
    if (isMainThread) {
      const outer = new Worker(__filename).on('message', () => { ${inMain} });
    } else if (!workerData) {
      const inner = new Worker(__filename, { workerData: true }).on('message', () => { ${inOuter} });
    } else {
      frames(crunch);
      parentPort.postMessage(0);
      crunch(60_000);
    }`);
  expect(run).toMatchObject({ status: 0, verdict: CRUNCHING });
  expect(sampledAfterWork(spans)).toBeGreaterThan(0);
});

test.each([[{ OWN: '1' }], [{ NODE_OPTIONS: '--no-warnings' }]])(
  'a Worker with the env %j is sampled, and sees only that',
  async (env) => {
    const run = await trace(`
      if (isMainThread) new Worker(__filename, { env: ${JSON.stringify(env)} });
      else console.log(JSON.stringify([process.env, require('node:worker_threads').threadId])), frames(crunch);`);
    expect(run).toMatchObject({ status: 0, verdict: CRUNCHING, warnings: [] });
    expect(JSON.parse(run.stdout)).toEqual([env, 1]);
  },
);

test.each([
  ['Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30)'],
  ["require('node:child_process').execSync('sleep 0.03')"],
])('%s is sleep', async (call) => {
  expect((await trace(`frames(() => ${call});`)).verdict.cause).toBe('sleep');
});

test("garbage collections are spans on the trace's clock", async () => {
  const { spans } = await trace(`
    require('node:v8').setFlagsFromString('--expose-gc');
    frames(require('node:vm').runInNewContext('gc'));
    setTimeout(() => {}, 50);`);
  const submits = spans.filter(({ activity }) => activity === ACTIVITY.submit);
  const collections = spans.filter(({ name }) => name.text === 'major garbage collection');
  for (let i = 1; i < submits.length; i++)
    expect(
      collections.some(({ timeNs, endNs }) => timeNs > submits[i - 1].endNs && endNs < submits[i].timeNs),
    ).toBe(true);
  expect(submits).toHaveLength(15);
});

test('a source map gives the original file', async () => {
  const map = { version: 3, sources: ['source.ts'], names: [], mappings: `AAAA${';AACA'.repeat(30)}` };
  const reference = `//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`;
  expect((await trace(`frames(crunch);\n${reference}\n`)).verdict.message).toMatch(
    /crunch \(source\.ts:[45]\)/,
  );
});

test("it prints nothing beside Node's own profiler, and does not mind a fake clock", async () => {
  const run = await trace(
    'process.hrtime.bigint = () => 5n; performance.now = () => 0; frames(crunch);',
    ['--cpu'],
    ['--cpu-prof'],
  );
  expect(run.verdict).toMatchObject(CRUNCHING);
  expect(run.stderr).toMatch(/^\n[\d.]+ m?s {3}JavaScript ~/);
  expect(fs.readdirSync(run.cwd)).toContainEqual(expect.stringMatching(/\.cpuprofile$/));
});

test('it prints nothing while Node collects coverage', async () => {
  const run = await trace('frames(crunch);', ['--cpu'], [], { NODE_V8_COVERAGE: newFolder() });
  expect(run.verdict).toMatchObject(CRUNCHING);
  expect(run.stderr).toMatch(/^\n[\d.]+ m?s {3}JavaScript ~/);
});

test('if there are no samples, the summary says so and does not advise the flag that was given', async () => {
  const child = `delete process.env.NODE_OPTIONS; require('node:child_process').fork(__filename, ['child']);`;
  const run = await trace(`if (process.argv[2]) frames(crunch); else { ${child} }`);
  expect(run.stderr).toContain('--cpu gave no samples');
  expect(run.verdict.message).not.toContain('--cpu');
  expect(run.stderr).not.toContain('run --cpu');
});

test('the text of a regular expression stays out of the trace', async () => {
  const run = await trace(`
    const pattern = new RegExp('(a+)+' + 'not-a-real-password');
    frames(() => pattern.test('a'.repeat(21) + ' not-a-real-password'));`);
  const bytes = fs.readFileSync(run.trace, 'latin1');
  expect([bytes.includes('(regular expression)'), bytes.includes('password')]).toEqual([true, false]);
});

test('so does the code in a data: URL', async () => {
  const code = 'export const spin = (key = "not-a-real-password") => { for (let i = 0; i < 3e7; i++); };';
  const run = await trace(`import('data:text/javascript,${code}').then(({ spin }) => frames(spin));`);
  expect(run.verdict.message).toContain('spin (data:');
  expect(fs.readFileSync(run.trace, 'latin1')).not.toContain('password');
});

test('node --test is sampled, with no warning about the process that starts the tests', async () => {
  const run = await trace('frames(crunch);', ['--cpu'], ['--test']);
  expect(run).toMatchObject({ verdict: CRUNCHING, warnings: [] });
});

test('a process that uses no GPU stays out of the trace', async () => {
  expect((await trace('crunch();')).stderr).toContain('No process used Vulkan');
});

test('without it, the verdict says what it would add', async () => {
  // On a busy machine the thread may spend most of that time waiting for a core.
  expect((await trace('frames(crunch);', [])).verdict).toMatchObject({
    cause: expect.stringMatching(/^(cpu|waiting)$/),
    message: expect.stringContaining('run with --cpu'),
  });
});
