// What a program may do to the things that the tracer holds: descriptors, the environment, signals, its instance and
// device, and its own exit. test/support/native/unruly.cc has the habits.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { lavapipe } = require('../../support/drivers');
const { run } = require('../../support/process');
const { runProgram } = require('../../support/program');
const { newFolder, traceRun } = require('../../support/run/run');
const { breaches, directory: built, simulated } = require('../../support/simulated/driver');

const CLIENT = path.join(built, 'unruly_client');

/** Traces a habit, and expects it to end and to print as it does untraced. */
async function traceHabit(habit, env = simulated()) {
  const { status, stdout } = await run(CLIENT, [habit], { cwd: newFolder(), env });
  const traced = await traceRun([CLIENT, habit], { env, timeoutMs: 60_000 });
  expect(traced).toMatchObject({ status, signal: null, stdout });
  expect(breaches(traced.stderr)).toEqual([]);
  const read = async () => {
    const { zones, ...rest } = await traced.read();
    return { ...rest, count: zones.length, labels: zones.filter(({ name }) => name === 'work').length };
  };
  return { ...traced, read, own: () => fs.readFileSync(path.join(traced.cwd, 'own.txt'), 'latin1') };
}

describe.each([
  ['the simulated driver', simulated],
  ['lavapipe', lavapipe],
])('on %s, a program that', (_, driver) => {
  test('puts a file of its own under every descriptor finds only its own bytes there, and is still traced', async () => {
    const traced = await traceHabit('takes-descriptors', driver());
    expect(traced.own()).toBe('mine\n');
    expect(await traced.read()).toMatchObject({ labels: 2, dropped: 0, complete: true });
  });

  test.each([
    ['all descriptors', 'takes-descriptors-and-grows'],
    ['only the low ones', 'takes-low-descriptors-and-grows'],
  ])("closes %s, the driver's too, has each later zone timed or counted", async (_, habit) => {
    const traced = await traceHabit(habit, driver());
    expect(traced.own()).toBe('mine\n');
    const { count, dropped } = await traced.read();
    // One label before, 50,000 after, and their two submissions.
    expect(count + dropped).toBe(50_003);
  });

  test('destroys its instance with the device open keeps its zones', async () => {
    expect(await (await traceHabit('leaves-device-open', driver())).read()).toMatchObject({ labels: 1 });
  });

  test('creates devices on four threads from one read-only chain is traced on all', async () => {
    const traced = await traceHabit('shares-features', driver());
    expect(await traced.read()).toMatchObject({ labels: 4, dropped: 0 });
  });
});

test('a program that closes the descriptors and removes the trace is told why the trace stopped', async () => {
  const traced = await traceHabit('takes-descriptors-and-trace');
  expect(traced.own()).toBe('mine\n');
  expect(traced.stderr).toMatch(/Cannot write the trace .*the program closed its descriptor/);
});

test('no message goes into a file that has taken the place of stderr', async () => {
  expect((await traceHabit('takes-stderr-and-trace')).own()).toBe('mine\n');
});

test.each([
  ['clears its environment and changes its folder', 'clears-environment', 2],
  ['ends by quick_exit(), as Bun does', 'quick-exits', 1],
  ['ends its main thread with pthread_exit()', 'ends-main-thread', 1],
])('a program that %s leaves a whole trace', async (_, habit, labels) => {
  const traced = await traceHabit(habit);
  expect(await traced.read()).toMatchObject({ labels, dropped: 0, complete: true, warnings: [] });
});

test('no thread of ours can take a signal that is meant for the program', async () => {
  const masks = await runProgram(async ({ open, require }) => {
    const { readdirSync, readFileSync } = require('node:fs');
    const { gpu, tracer, finish } = open();
    gpu.run((commands) => commands.timed('work', 1));
    await tracer.flush();
    const threads = readdirSync('/proc/self/task').map((id) =>
      readFileSync(`/proc/self/task/${id}/status`, 'latin1'),
    );
    await finish();
    return threads
      .filter((text) => /^Name:\sgpu-tracer/.test(text))
      .map((text) => /^SigBlk:\s(\w+)/m.exec(text)[1]);
  });
  const blocks = (signal) => (mask) => (BigInt(`0x${mask}`) >> BigInt(os.constants.signals[signal] - 1)) & 1n;
  expect(masks.length).toBeGreaterThan(0);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGUSR1', 'SIGALRM', 'SIGCHLD', 'SIGPIPE'])
    expect(masks.filter(blocks(signal))).toEqual(masks);
});

test('exec() passes none of our descriptors on', async () => {
  const traced = await traceHabit('lists-descriptors');
  expect(traced.stdout).toMatch(/^0\n1\n2\n/);
  expect(await traced.read()).toMatchObject({ labels: 1 });
});

test('exit() in a signal handler ends the program, wherever it was', async () => {
  const tries = Array.from({ length: 3 }, () => traceRun([CLIENT, 'exits-in-handler'], { env: simulated() }));
  expect((await Promise.all(tries)).map(({ status }) => status)).toEqual([3, 3, 3]);
});

test('work from a static destructor runs, and the summary says that it is missing', async () => {
  const traced = await traceHabit('works-in-destructor');
  expect(traced.stderr).toContain('while it was exiting');
  expect(await traced.read()).toMatchObject({ labels: 1, complete: true });
});
