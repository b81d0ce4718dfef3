// What the command of `run` is started with: descriptors, an IPC channel, limits, signals and variables.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { cli, run } = require('../../support/process');
const { TRACE, newFolder } = require('../../support/run/run');

const RUN = [process.execPath, cli, 'run', '-o', TRACE, '--'];

/** Runs a line of bash in which "$@" stands for the command, untraced and traced. Returns what both printed. */
async function sameTraced(script, command, { cwd = newFolder(), env } = {}) {
  const [untraced, traced] = [
    await run('bash', ['-c', script, 'bash', ...command], { cwd, env }),
    await run('bash', ['-c', script, 'bash', ...RUN, ...command], { cwd, env }),
  ];
  expect(traced).toMatchObject({ status: 0, stdout: untraced.stdout });
  return traced.stdout;
}

test('it has the descriptors that run was given, under their numbers, and no others', async () => {
  const script = '"$@" 3>three 7<<<seven 20< <(echo twenty); cat three';
  const command = ['bash', '-c', 'echo three >&3; cat <&7; cat <&20; ls /proc/self/fd'];
  expect(await sameTraced(script, command)).toMatch(/^seven\ntwenty\n0\n1\n2\n20\n[\d\n]+three\n$/);
});

test('whoever reads its pipe sees the end as soon as it closes that', async () => {
  const child = spawn(RUN[0], [...RUN.slice(1), 'sh', '-c', 'exec 3>&-; cat'], {
    cwd: newFolder(),
    stdio: ['pipe', 'ignore', 'ignore', 'pipe'],
  });
  await once(child.stdio[3].resume(), 'end');
  expect(child.exitCode).toBe(null);
  child.stdin.end();
  await once(child, 'close');
});

test.each(['json', 'advanced'])(
  'it has the IPC channel, with messages sent before it started (%s)',
  async (serialization) => {
    const echo =
      "process.once('message', (text) => process.send(`${text} back`, () => process.disconnect()))";
    const child = spawn(RUN[0], [...RUN.slice(1), process.execPath, '-e', echo], {
      cwd: newFolder(),
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization,
    });
    child.send('hello');
    const [[message], [status]] = await Promise.all([once(child, 'message'), once(child, 'exit')]);
    expect([message, status]).toEqual(['hello back', 0]);
  },
);

test('it has the same limits, umask, folder, process group and signal mask', async () => {
  const command = [
    'bash',
    '-c',
    'ulimit -a; umask; pwd; grep -E "^Sig(Blk|Ign)" /proc/self/status; [ $GROUP = $(cut -d" " -f5 /proc/$$/stat) ]',
  ];
  const script = 'ulimit -Sn 333; umask 027; export GROUP=$(cut -d" " -f5 /proc/$$/stat); "$@"; exit $?';
  expect(await sameTraced(script, command)).toMatch(/open files.* 333\n/);
});

test('a limit on open files that was set for run alone is not lowered to that of its parent', async () => {
  const script = 'ulimit -Sn 256; prlimit --nofile=2048 "$@"; exit $?';
  expect(await sameTraced(script, ['bash', '-c', 'ulimit -Sn'])).toBe('2048\n');
});

test('its environment differs only by the variables that the docs list', async () => {
  const cwd = newFolder();
  const variables = async (command) =>
    new Set((await run(command[0], command.slice(1), { cwd })).stdout.split('\0'));
  const [untraced, traced] = [await variables(['env', '-0']), await variables([...RUN, 'env', '-0'])];
  const changed = [...traced, ...untraced].filter((each) => traced.has(each) !== untraced.has(each));
  const docs = fs.readFileSync(path.join(__dirname, '../../../docs/reference/run.md'), 'utf8');
  const names = changed.map((each) => each.split('=')[0].replace(/(?<=^GPU_TRACER_RUN_).*/, ''));
  expect(names).toContain('GPU_TRACER_RUN_');
  expect(names.filter((name) => !docs.includes(name))).toEqual([]);
});

describe('NODE_OPTIONS in an --env-file', () => {
  const cwd = newFolder();
  fs.writeFileSync(path.join(cwd, 'first.js'), 'console.log("preloaded")');
  fs.writeFileSync(
    path.join(cwd, '.env'),
    'NODE_OPTIONS="--max-old-space-size=123 --require ./first.js"\nOTHER=1\n',
  );
  const facts =
    '[v8.getHeapStatistics().heap_size_limit < 3e8, process.env.OTHER, fs.readFileSync(3, "utf8")].join()';
  const command = [process.execPath, '--env-file=.env', '-p', facts];

  test('takes effect once, and the program keeps its descriptors', async () => {
    expect(await sameTraced('"$@" 3<<<three', command, { cwd })).toBe('preloaded\ntrue,1,three\n\n');
  });

  test.each([
    ['--title has overwritten its command', '"$@"', ['--title=app', '--env-file=.env']],
    ['the file is a pipe', 'rm -f fifo; mkfifo fifo; echo OTHER=1 >fifo & "$@"', ['--env-file=fifo']],
  ])('is lost with a warning, and the program runs, if %s', async (_, script, flags) => {
    const args = ['-c', script, 'bash', ...RUN, process.execPath, ...flags, '-p', 'process.env.OTHER'];
    expect(await run('bash', args, { cwd, timeoutMs: 30_000 })).toMatchObject({
      status: 0,
      stdout: '1\n',
      stderr: expect.stringContaining('NODE_OPTIONS in an --env-file had no effect'),
    });
  });

  test('gives way to the variable, as it does untraced', async () => {
    const env = { NODE_OPTIONS: '--no-warnings' };
    expect(await sameTraced('"$@" 3<<<three', command, { cwd, env })).toBe('false,1,three\n\n');
  });
});
