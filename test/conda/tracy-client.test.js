// Our Tracy output is tested with a viewer of our own. This tests that viewer, against Tracy's real client.
const path = require('node:path');
const { condaPrefix } = require('../support/drivers');
const { run, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();

/** Runs in a process of its own: starts the client, and prints what the viewer reads from it. */
async function captureClient(viewerPath, client) {
  const { spawn } = require('node:child_process');
  const { once } = require('node:events');
  const { setTimeout } = require('node:timers/promises');
  const child = spawn(client, { stdio: ['ignore', 'pipe', 'inherit'] });
  process.on('exit', () => child.kill('SIGKILL'));
  const otherSizes = `${await once(child.stdout, 'data')}`.trim().split(' ').map(Number);
  for (;;) {
    try {
      return console.log(JSON.stringify(await require(viewerPath).capture(8086, { otherSizes })));
    } catch (error) {
      if (error.code !== 'ECONNREFUSED' || child.exitCode !== null) throw error;
      await setTimeout(50);
    }
  }
}

test("the tests' viewer reads what Tracy's own client sends", async () => {
  const [client, libraries] = [path.join(directory, 'client'), path.join(condaPrefix, 'lib')];
  const build = await run('g++', [
    ...['-DTRACY_ENABLE', '-isystem', path.join(condaPrefix, 'include/tracy')],
    ...[path.join(__dirname, 'tracy-client.cc'), '-o', client],
    ...[`-L${libraries}`, `-Wl,-rpath,${libraries}`, '-lTracyClient'],
  ]);
  expect(build).toMatchObject({ status: 0, stderr: '' });

  // The client listens on every interface and broadcasts, so it gets a network that has only loopback.
  const isolated = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const program = `(${captureClient})(...process.argv.slice(1))`;
  const viewer = require.resolve('../support/outputs/tracy-viewer');
  const env = {
    PATH: `${process.env.PATH}:/usr/sbin:/sbin`,
    TRACY_PORT: '8086',
    TRACY_NO_EXIT: '1',
    TRACY_NO_SYS_TRACE: '1',
    TRACY_NO_INVARIANT_CHECK: '1',
  };
  const result = await run('unshare', [...isolated, process.execPath, '-e', program, viewer, client], {
    env,
  });
  expect(result).toMatchObject({ status: 0, stderr: '' });

  const got = JSON.parse(result.stdout);
  expect(got).toMatchObject({
    program: 'client',
    complete: true,
    contexts: [{ name: 'main', period: 1, type: 2 }],
    hostZones: [{ name: 'request', function: 'serve', file: 'app.js', line: 3 }],
    frames: [{ set: 'steps' }],
    messages: ['done'],
  });
  expect(got.samples).toContainEqual(
    expect.objectContaining({ plot: 'utilization', format: 2, value: 37.5 }),
  );
  expect(
    got.gpuZones.map(({ name, file, level, start, duration }) => [name, file, level, start, duration]),
  ).toEqual(
    Array.from({ length: 10_000 }, (_, i) => [
      ['pass', 'app.js', 0, 100_000 * i, 50_000],
      ['blur', 'blur.wgsl', 1, 100_000 * i + 10, i],
    ]).flat(),
  );
});
