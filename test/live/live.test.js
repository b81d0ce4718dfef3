const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { createGpuTracer } = require('../..');
const { capture } = require('../support/outputs/tracy-viewer');
const { runCli, startCli, startNode, temporaryDirectory } = require('../support/process');
const { simulated } = require('../support/simulated/driver');

const PROGRAM = require.resolve('../support/outputs/gpu-program');
const LISTENING = /Listening for a Tracy viewer on 127\.0\.0\.1:(\d+)/;
const WAITING = /Waiting until a Tracy viewer has read everything/;
const directory = temporaryDirectory();

const children = [];
afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

/** Stdin stays open, for the step "block". */
function launch(start, args, env) {
  const started = start(args, { env: { ...simulated(), ...env }, input: null });
  children.push(started.child);
  return { ...started, port: async () => Number((await started.waitFor(LISTENING))[1]) };
}

const program = (plan, env) => launch(startNode, [PROGRAM, JSON.stringify(plan)], env);

function underRun(flags, steps, env) {
  const trace = path.join(directory, 'run.gputrace');
  const command = [process.execPath, PROGRAM, JSON.stringify({ steps })];
  return launch(startCli, ['run', '-o', trace, ...flags, '--', ...command], env);
}

const kernels = ({ gpuZones }) =>
  gpuZones
    .filter(({ name }) => /^(blur|sharpen)$/.test(name))
    .map(({ name, duration }) => `${name} ${duration}`);
const WORK = ['blur 12345', 'sharpen 6000'];

async function occupiedPort(use) {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  await use(server.address().port).finally(() => server.close());
}

describe('the console option', () => {
  test.each([
    ['flush', 'layer'],
    ['flushSync', 'handles'],
    ['close', 'handles'],
    ['closeSync', 'layer'],
  ])('%s prints all that has finished, once (%s)', async (step, way) => {
    const { done } = program({ way, options: { console: true }, steps: ['work', step, 'mark'] });
    expect(await done).toMatchObject({
      status: 0,
      stdout: '',
      stderr: expect.stringMatching(/^.* \(pid \d+\)\n.* 12\.3 µs {2}blur\n.* 6\.00 µs {2}sharpen\nmark\n$/),
    });
  });

  test.each([
    [[], 0],
    [['exit'], 3],
  ])('a program that never collects prints its zones as it ends (%j)', async (end, status) => {
    const { done } = program({ options: { console: true }, steps: ['window', ...end] });
    expect(await done).toMatchObject({ status, stderr: expect.stringMatching(/µs {2}step\n/) });
  });

  test('zones are printed while the event loop is busy, and a closed stderr harms nothing', async () => {
    const { child, done, waitFor } = program({
      options: { console: true },
      steps: ['work', 'block', 'work', 'close'],
    });
    await waitFor(/sharpen/);
    child.stderr.destroy();
    child.stdin.end();
    expect((await done).status).toBe(0);
  });
});

describe('the tracy option', () => {
  test('a viewer is served while the event loop is busy; it leaves, comes back and gets the rest', async () => {
    const steps = ['window', 'frame', 'block', 'work'];
    const { child, done, port } = program({ options: { tracy: { port: 0, waitAtExit: true } }, steps });
    expect(kernels(await capture(await port(), { until: (zones) => zones >= 3 }))).toEqual(WORK);

    const got = await capture(await port(), { version: 82, onWelcome: () => child.stdin.end() });
    expect(kernels(got)).toEqual([...WORK, ...WORK]);
    expect(got).toMatchObject({ complete: true, pid: child.pid, frames: [{ set: 'main' }] });
    expect(got.hostZones).toMatchObject([{ name: 'step', file: PROGRAM }]);
    expect((await done).status).toBe(0);
  });

  test.each([
    [[], 0],
    [['exit'], 3],
    [['close'], 0],
    [['closeSync', 'exit'], 3],
  ])('TRACY_NO_EXIT holds the exit for a viewer that has yet to come (%j)', async (end, status) => {
    const env = { TRACY_PORT: '0', TRACY_NO_EXIT: '1' };
    const { done, port, waitFor } = program({ options: { tracy: true }, steps: ['work', ...end] }, env);
    await waitFor(WAITING);
    expect(kernels(await capture(await port()))).toEqual(WORK);
    expect((await done).status).toBe(status);
  });

  test('Ctrl-C ends that wait, even in a program that traps it', async () => {
    const options = { tracy: { port: 0, waitAtExit: true } };
    const { child, done, waitFor } = program({ options, steps: ['trapSignals', 'work'] });
    await waitFor(WAITING);
    child.kill('SIGINT');
    expect((await done).signal).toBe('SIGINT');
  });

  test('with no viewer the program ends by itself, and close() gives the port back', async () => {
    const options = { tracy: { port: 0 } };
    expect((await program({ options, steps: ['work'] }).done).status).toBe(0);
    const { port, waitFor } = program({ options, steps: ['work', 'close', 'mark', 'block'] });
    await waitFor(/mark/);
    await expect(capture(await port())).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  });

  test('a port in use is a warning, and the other outputs go on', () =>
    occupiedPort(async (port) => {
      const options = { tracy: { port, waitAtExit: true }, console: true };
      const { status, stdout, stderr } = await program({ options, steps: ['work', 'warnings'] }).done;
      expect(JSON.parse(stdout)).toEqual([expect.stringMatching(`${port}: the port is in use`)]);
      expect(stderr).toContain('sharpen');
      expect(status).toBe(0);
    }));

  test.each([
    [{ console: 'yes' }, 'console'],
    [{ tracy: 8086 }, 'tracy'],
    [{ tracy: { port: 70_000 } }, 'tracy.port'],
    [{ tracy: { host: '' } }, 'tracy.host'],
    [{ tracy: { wait: true } }, 'tracy.wait'],
  ])('%j is refused', (options, name) => {
    expect(() => createGpuTracer(options)).toThrow(
      expect.objectContaining({ code: 'ERR_INVALID_OPTION', message: expect.stringContaining(name) }),
    );
  });
});

describe('gpu-tracer run', () => {
  test('--console prints zones while the command runs, and the table after them', async () => {
    const { child, done, waitFor } = underRun(['--console'], ['work', 'block', 'work']);
    await waitFor(/6\.00 µs +sharpen/);
    child.stdin.end();
    const { status, stdout, stderr } = await done;
    expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
    expect(stderr).toMatch(
      /sharpen +\(dispatch[^]+sharpen +\(dispatch[^]+\nblur +dispatch +2 [^]+The trace is in/,
    );
  });

  test('--tracy serves a whole process tree as one capture, live', async () => {
    const { child, done, port } = underRun(['--tracy=0', '--wait'], ['work', 'block', 'child', 'exit']);
    expect((await capture(await port(), { until: (zones) => zones >= 3 })).complete).toBe(false);
    const got = await capture(await port(), { onWelcome: () => child.stdin.end() });
    expect(kernels(got)).toEqual([...WORK, ...WORK]);
    expect(new Set(got.contexts.map(({ name }) => /pid \d+/.exec(name)[0])).size).toBe(2);
    expect((await done).status).toBe(3);
  });

  test('the exit is held only if that is asked for, and Ctrl-C ends the wait', async () => {
    expect((await underRun(['--tracy=0'], ['work']).done).status).toBe(0);
    const { child, done, waitFor } = underRun(['--tracy'], ['work'], { TRACY_PORT: '0', TRACY_NO_EXIT: '1' });
    await waitFor(WAITING);
    child.kill('SIGINT');
    expect((await done).signal).toBe('SIGINT');
  });

  test('no viewer is waited for when nothing was traced', async () => {
    const args = ['run', '--tracy=0', '--wait', '--console', '--', 'true'];
    expect(await runCli(args, { cwd: directory })).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Nothing was traced'),
    });
  });

  test('a port in use stops it before the command starts or the trace is touched', () =>
    occupiedPort(async (port) => {
      const trace = path.join(directory, 'kept.gputrace');
      fs.writeFileSync(trace, 'earlier');
      const result = await runCli(['run', '-o', trace, `--tracy=${port}`, '--', 'echo', 'started']);
      expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('in use') });
      expect(fs.readFileSync(trace, 'utf8')).toBe('earlier');
    }));

  test.each([
    ['--wait', 'Add --tracy'],
    ['--tracy=x', 'Give a port'],
  ])('%s is refused', async (flag, advice) => {
    const result = await runCli(['run', flag, '--', 'true'], { cwd: directory });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
  });
});
