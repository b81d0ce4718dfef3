// The delay, the duration and the size limit.
const fs = require('node:fs');
const { line, program, startRun, traceRun } = require('../../support/run/run');

const LIMIT = 64_000;
const roundsOf = (dispatches, kernel) => [
  ...new Set(dispatches.filter(({ name }) => name === kernel).map(({ groups }) => groups[1])),
];
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

test('the window holds what was submitted in it, whenever that was recorded, and no zone that it cuts', async () => {
  const before = ['tracer', 'record:replayed', 'replay', 'begin:cut', 'zone:early:a', 'age'];
  const inside = ['zone:inside:b', 'replay', 'begin:unended', 'age'];
  // A machine that is too busy to keep the steps in their stretches gets longer ones.
  for (let seconds = 1.5; ; seconds *= 2) {
    const steps = [...before, `untilAge:${seconds}`, ...inside, `untilAge:${1.5 * seconds}`, 'zone:late:c'];
    const run = await traceRun(program(...steps), {
      flags: [`--delay=${seconds}`, `--duration=${seconds / 2}`],
    });
    const [early, middle] = run.stdout.match(/[\d.]+/g).map(Number);
    if (early > seconds || middle > 1.5 * seconds) continue;
    const { zones, ...rest } = await run.read();
    expect(rest).toMatchObject({ kernels: ['b', 'replayed'], dropped: 0, warnings: [], complete: true });
    expect(zones.filter(({ kind }) => kind === 'zone')).toMatchObject([{ name: 'inside' }]);
    return;
  }
});

describe('two processes share a size limit', () => {
  const both = ['sh', '-c', `${line('flood:a:400', 'say:a')} & ${line('flood:b:400', 'say:b')} & wait`];

  test('and stop at it', async () => {
    const run = await traceRun(both, { flags: [`--max-size=${LIMIT}`] });
    expect(run.stdout.split('\n').sort()).toEqual(['', 'a', 'b']);
    expect(fs.statSync(run.trace).size).toBeLessThanOrEqual(LIMIT);
    expect(fs.statSync(run.trace).size).toBeGreaterThan(0.9 * LIMIT);
    const { dispatches, ...rest } = await run.read();
    expect(rest).toMatchObject({
      dropped: 0,
      complete: true,
      warnings: [expect.stringContaining('reached its size limit')],
    });
    for (const rounds of [roundsOf(dispatches, 'a'), roundsOf(dispatches, 'b')]) {
      expect(rounds).toEqual(range(1, rounds.length));
    }
  });

  test('and keep the newest, in one file', async () => {
    const run = await traceRun(both, { flags: ['--max-size=64kB', '--keep=newest'] });
    expect(fs.readdirSync(run.cwd)).toHaveLength(1);
    expect(fs.statSync(run.trace).size).toBeLessThanOrEqual(LIMIT);
    expect(fs.statSync(run.trace).size).toBeGreaterThan(0.45 * LIMIT);
    const { dispatches, ...rest } = await run.read();
    expect(rest).toMatchObject({
      dropped: 0,
      complete: true,
      warnings: [expect.stringContaining('only the newest')],
    });
    for (const rounds of [roundsOf(dispatches, 'a'), roundsOf(dispatches, 'b')]) {
      expect(rounds).toEqual(range(401 - rounds.length, 400));
    }
  });
});

test('a trace that keeps the newest loses nothing until it is full, and the console follows it', async () => {
  const run = await traceRun(program('flood:a:90', 'work:last'), {
    flags: ['--max-size=64kB', '--keep=newest', '--console'],
  });
  expect(fs.statSync(run.trace).size).toBeGreaterThan(LIMIT / 2);
  const { dispatches, warnings } = await run.read();
  expect({ rounds: roundsOf(dispatches, 'a'), warnings }).toEqual({ rounds: range(1, 90), warnings: [] });
  expect(run.stderr.slice(0, run.stderr.search(/^name +kind/m))).toContain('last');
});

test('if run is killed, the two halves open as one', async () => {
  const started = startRun(program('flood:a:400', 'pid'), { flags: ['--max-size=64kB', '--keep=newest'] });
  while (!fs.existsSync(`${started.trace}.older`)) await new Promise((done) => setTimeout(done, 5));
  started.child.kill('SIGKILL');
  await started.done;
  expect(fs.readdirSync(started.cwd)).toHaveLength(2);
  const rounds = roundsOf((await started.read()).dispatches, 'a');
  const older = roundsOf((await started.read(`${started.trace}.older`)).dispatches, 'a');
  expect(rounds).toEqual(expect.arrayContaining(older));
  expect(rounds.length).toBeGreaterThan(20);
  expect(rounds).toEqual(range(401 - rounds.length, 400));
});

test('with more names than would fit, the newest work is kept within the limit', async () => {
  const run = await traceRun(program('names:3000'), { flags: ['--max-size=64kB', '--keep=newest'] });
  expect(fs.statSync(run.trace).size).toBeLessThanOrEqual(LIMIT);
  const labels = (await run.read()).zones.filter(({ kind }) => kind === 'label').map(({ name }) => name);
  expect(labels.length).toBeGreaterThan(100);
  expect(labels).toEqual(range(3001 - labels.length, 3000).map((i) => `layer ${i} of a model`));
});
