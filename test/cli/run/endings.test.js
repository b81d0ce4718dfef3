// However the command or `run` ends, nothing is lost, and the command is not disturbed.
const fs = require('node:fs');
const path = require('node:path');
const { lavapipe } = require('../../support/drivers');
const { cli, run, start } = require('../../support/process');
const { TRACE, line, newFolder, program, startRun, traceRun } = require('../../support/run/run');

const SUMMARY = expect.stringMatching(/^blur +dispatch +1 /m);
/** No flush or exit pushes this zone out. The pause is long only for the sake of a busy machine. */
const WORK_THEN_HANG = ['work:blur', 'sleep:1000', 'pid', 'hang'];

test.each([
  ['a natural end', [], 0],
  ['process.exit()', ['exit:7'], 7],
])('%s leaves every zone, and gives its status', async (_, steps, status) => {
  const ended = await traceRun(program('work:blur', ...steps));
  expect(ended).toMatchObject({ status, stdout: '', stderr: SUMMARY });
  expect(await ended.read()).toMatchObject({ kernels: ['blur'], complete: true });
});

test.concurrent.each(['SIGINT', 'SIGTERM', 'SIGSEGV', 'SIGKILL'])(
  'a command that dies of %s leaves its zones and a summary, and run dies of it too',
  async (signal) => {
    const started = startRun(['sh', '-c', `ulimit -c 0; exec ${line(...WORK_THEN_HANG)}`]);
    process.kill(Number((await started.waitFor(/pid (\d+)/))[1]), signal);
    expect(await started.done).toMatchObject({ signal, stderr: SUMMARY });
    expect(await started.read()).toMatchObject({ kernels: ['blur'], complete: false });
  },
);

test('a process that ends without its exit handlers is not said to have been killed', async () => {
  const ended = await traceRun(program('work:blur', 'destroy', 'exitAtOnce'));
  expect(ended).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/without running exit\s+handlers/),
  });
  expect(ended.stderr).not.toMatch(/killed/);
});

test('what a destroyed device did is on disk at once', async () => {
  const ended = await traceRun(['sh', '-c', `ulimit -c 0; exec ${line('work:blur', 'destroy', 'abort')}`]);
  expect((await ended.read()).kernels).toEqual(['blur']);
});

test('if run is killed, what is on disk opens', async () => {
  const started = startRun(program(...WORK_THEN_HANG));
  const [, pid] = await started.waitFor(/pid (\d+)/);
  started.child.kill('SIGKILL');
  const { kernels } = await started.read();
  process.kill(Number(pid), 'SIGKILL');
  await started.done;
  expect(kernels).toEqual(['blur']);
});

describe.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s reaches the command exactly once', (signal) => {
  // Signals are passed on in order, so a second one would come before the SIGUSR2 that ends it.
  const counter = `let count = 0;
    process.on('${signal}', () => console.log('got', ++count));
    process.on('SIGUSR1', () => console.log('other'));
    process.on('SIGUSR2', () => setTimeout(() => process.exit(count), 100));
    setTimeout(() => {}, 60000);
    console.log('ready');`;

  test.each([
    ['run alone', 1],
    ['the whole group, as from a terminal', -1],
  ])('when it is sent to %s', async (_, sign) => {
    const command = [process.execPath, cli, 'run', process.execPath, '-e', counter];
    const { child, waitFor, done } = start('setsid', command, { cwd: newFolder() });
    await waitFor(/ready/);
    process.kill(sign * child.pid, signal);
    await waitFor(/got 1/);
    child.kill('SIGUSR2');
    expect(await done).toMatchObject({ status: 1, stdout: 'ready\ngot 1\n' });
  });

  test('when it is sent to the whole group, and run hears of another signal first', async () => {
    const command = [process.execPath, cli, 'run', process.execPath, '-e', counter];
    const { child, waitFor, done } = start('setsid', command, { cwd: newFolder() });
    await waitFor(/ready/);
    // It is sent to the others of the group now, and to run last.
    const others = fs.readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8');
    for (const pid of others.trim().split(' ')) process.kill(Number(pid), signal);
    await waitFor(/got 1/);
    child.kill('SIGUSR1');
    await waitFor(/other/);
    child.kill(signal);
    child.kill('SIGUSR2');
    expect(await done).toMatchObject({ status: 1, stdout: 'ready\ngot 1\nother\n' });
  });
});

test("stdin and stdout are the command's", async () => {
  expect(await traceRun(['tr', 'a-z', 'A-Z'], { input: 'through\n' })).toMatchObject({
    status: 0,
    stdout: 'THROUGH\n',
  });
});

test('a process that outlives the command is named, and goes on tracing', async () => {
  const background = line('work:blur', 'touch:begun', 'untilFile:go', 'work:later');
  const started = startRun(['sh', '-c', `${background} & until [ -e begun ]; do sleep 0.05; done`]);
  await started.waitFor(/Process \d+ still runs, and may add/);
  fs.writeFileSync(path.join(started.cwd, 'go'), '');
  await started.done;
  expect(await started.read()).toMatchObject({ kernels: ['blur', 'later'], complete: true });
});

test('a command that does not exist is refused, and leaves no file', async () => {
  const ended = await traceRun(['no-such-command']);
  expect(ended).toMatchObject({ status: 2, stderr: expect.stringContaining('Cannot run no-such-command') });
  expect(fs.readdirSync(ended.cwd)).toEqual([]);
});

describe('the trace file', () => {
  test.each(['missing/app.gputrace', '.', '/dev/full'])(
    'that cannot be written at %s goes to the temporary folder',
    async (output) => {
      const TMPDIR = newFolder();
      const ended = await traceRun(program('work:blur', 'exit:7'), {
        output: ['-o', output],
        env: { TMPDIR },
      });
      expect(ended).toMatchObject({
        status: 7,
        stderr: expect.stringContaining(`Cannot write the trace ${output}: `),
      });
      expect((await ended.read(path.join(TMPDIR, fs.readdirSync(TMPDIR)[0]))).kernels).toEqual(['blur']);
    },
  );

  test('that cannot be written anywhere leaves the command untraced', async () => {
    const options = { output: ['-o', 'missing/a'], env: { TMPDIR: 'missing' } };
    expect(await traceRun(program('work:blur', 'say:done'), options)).toMatchObject({
      status: 0,
      stdout: 'done\n',
      stderr: expect.stringContaining('runs untraced'),
    });
  });

  test('that runs out of room is reported once, keeps what it has, and leaves the program running', async () => {
    const steps = ['work:blur', 'sleep:200', 'flood:fill:200', 'say:done'];
    const ended = await traceRun(['sh', '-c', `ulimit -f 40; ${line(...steps)}`], {
      env: { MESA_SHADER_CACHE_DISABLE: 'true' },
    });
    expect(ended).toMatchObject({ status: 0, stdout: 'done\n' });
    expect(ended.stderr.match(/Cannot write the trace .*File too large/g)).toHaveLength(1);
    expect(await ended.read()).toMatchObject({ complete: false, kernels: expect.arrayContaining(['blur']) });
  });

  test('is replaced only when -o names it', async () => {
    const cwd = newFolder();
    const trace = async (kernel, options) =>
      (await traceRun(program(`work:${kernel}`), { cwd, ...options })).read;
    await trace('first');
    await trace('second');
    const read = await trace('third', { output: [], env: { GPU_TRACER_OUTPUT: TRACE } });
    expect((await read()).kernels).toEqual(['second']);
    expect((await read(path.join(cwd, 'app-2.gputrace'))).kernels).toEqual(['third']);
  });

  test.each([
    ['does not exist', ['no-such-command']],
    ['fails before it uses the GPU', [process.execPath, 'no-such-script.js']],
  ])('of an earlier run is kept if the command %s', async (_, command) => {
    const { cwd, trace } = await traceRun(program('work:first'));
    const before = fs.readFileSync(trace);
    expect((await traceRun(command, { cwd })).status).not.toBe(0);
    expect([fs.readdirSync(cwd), fs.readFileSync(trace)]).toEqual([[TRACE], before]);
  });

  test.each(['/dev/stdout', '/dev/stderr'])(
    'is refused before the command starts, if it is a link to %s',
    async (stream) => {
      const cwd = newFolder();
      fs.symlinkSync(stream, path.join(cwd, TRACE));
      const command = [process.execPath, cli, 'run', '-o', TRACE, '--', 'touch', 'started'];
      expect((await run('sh', ['-c', '"$@" >out 2>err', 'sh', ...command], { cwd })).status).toBe(2);
      expect(fs.readFileSync(path.join(cwd, 'err'), 'utf8')).toContain("is the command's own std");
      expect(fs.readdirSync(cwd).sort()).toEqual([TRACE, 'err', 'out']);
    },
  );

  test('keeps the permissions of the one that it replaces', async () => {
    const { cwd, trace } = await traceRun(program('work:first'));
    fs.chmodSync(trace, 0o600);
    await traceRun(program('work:second'), { cwd });
    expect(fs.statSync(trace).mode & 0o777).toBe(0o600);
  });

  test('is written through a link, which stays', async () => {
    const cwd = newFolder();
    fs.symlinkSync('target', path.join(cwd, TRACE));
    const { read } = await traceRun(program('work:blur'), { cwd });
    expect((await read(path.join(cwd, 'target'))).kernels).toEqual(['blur']);
    await traceRun(['true'], { cwd });
    expect(fs.readlinkSync(path.join(cwd, TRACE))).toBe('target');
  });

  test('is named by the time and the process, unless told otherwise', async () => {
    const cwd = newFolder();
    await run(process.execPath, [cli, 'run', ...program('work:blur')], { cwd, env: lavapipe() });
    const { child } = await traceRun(program('work:blur'), { cwd, output: ['-o', 'z%pid%.%time%'] });
    expect(fs.readdirSync(cwd).sort()).toEqual([
      expect.stringMatching(/^trace-\d{8}-\d{6}-\d+\.gputrace$/),
      expect.stringMatching(new RegExp(`^z${child.pid}\\.\\d{8}-\\d{6}$`)),
    ]);
  });
});
