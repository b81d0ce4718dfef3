// `run --cpu`, with a Vulkan program on lavapipe.
const fs = require('node:fs');
const path = require('node:path');
const { readBatches } = require('../../../dist/decode/read-trace');
const { ACTIVITY } = require('../../support/outputs/host-trace');
const { root } = require('../../support/process');
const { newFolder, traceRun } = require('../../support/run/run');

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

async function trace(body, flags = ['--cpu'], nodeFlags = []) {
  const cwd = newFolder();
  fs.writeFileSync(path.join(cwd, 'app.js'), PRELUDE + body);
  const run = await traceRun([process.execPath, ...nodeFlags, 'app.js'], { flags, cwd });
  const spans = [];
  if (!fs.existsSync(run.trace)) return run;
  for await (const { marks } of readBatches(run.trace))
    spans.push(...marks.filter(({ type }) => type === 'hostSpan'));
  const { findings, warnings } = await run.report();
  return { ...run, spans, warnings, verdict: findings.find(({ type }) => type === 'verdict') };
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

test('a program that is killed keeps the samples that it has written', async () => {
  const run = await trace(
    `frames(crunch); setTimeout(() => setTimeout(() => process.kill(process.pid, 'SIGKILL'), 1000), 1100);`,
  );
  expect(run).toMatchObject({ signal: 'SIGKILL', verdict: CRUNCHING });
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
  expect(run.stderr.trimStart().startsWith(run.verdict.message)).toBe(true);
  expect(fs.readdirSync(run.cwd)).toContainEqual(expect.stringMatching(/\.cpuprofile$/));
});

test('the summary says so if a program was killed before it wrote any samples', async () => {
  const run = await trace("frames(crunch); crunch(200); process.kill(process.pid, 'SIGKILL');");
  expect(run.stderr).toContain('--cpu gave no samples');
});

test('a process that uses no GPU stays out of the trace', async () => {
  expect((await trace('crunch();')).stderr).toContain('No process used Vulkan');
});

test('without it, the verdict says what it would add', async () => {
  expect((await trace('frames(crunch);', [])).verdict).toMatchObject({
    cause: 'unknown',
    message: expect.stringContaining('run --cpu'),
  });
});
