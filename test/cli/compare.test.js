// `gpu-tracer compare`, on the simulated driver.
const fs = require('node:fs');
const path = require('node:path');
const { runCli, startCli, temporaryDirectory } = require('../support/process');
const { simulated } = require('../support/simulated/driver');

const directory = temporaryDirectory();
const app = path.join(directory, 'app.js');
fs.writeFileSync(
  app,
  `const [name, ns] = process.argv.slice(2);
  require('node:fs').appendFileSync('order.txt', name);
  console.log('printed by', name);
  const gpu = new (require(${JSON.stringify(require.resolve('../support/vulkan'))}).Device)();
  const pause = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  if (name === 'late') pause(1500);
  for (let i = 0; i < ({ flood: 20_000, more: 11 }[name] ?? 10); i++) {
    gpu.run((commands) => commands.dispatch(+ns, 1, 'blur'));
    if (name === 'pausing') pause(100);
  }
  gpu.destroy();`,
);
const command = (name, ns) => `"${process.execPath}" "${app}" ${name} ${ns}`;

/** A folder to run in, which is also the folder for temporary files. */
function project() {
  const cwd = fs.mkdtempSync(path.join(directory, 'project-'));
  const options = { cwd, env: { ...simulated(), TMPDIR: cwd } };
  return {
    options,
    cli: (...args) => runCli(args, options),
    files: (folder = '.') => fs.readdirSync(path.join(cwd, folder)).sort(),
    order: () => fs.readFileSync(path.join(cwd, 'order.txt'), 'utf8'),
  };
}

test('it runs the commands in turns after a warm-up, finds 3%, and leaves no file behind', async () => {
  const { cli, files, order } = project();
  const { status, stdout, stderr } = await cli(
    'compare',
    '--runs=3',
    command('a', 1e5),
    command('b', 1.03e5),
  );
  expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
  expect(stdout).toMatch(/^all GPU time +slower .* 3 +\+3\.0% /m);
  expect(stdout).not.toContain('printed by');
  expect(order()).toBe('ba' + 'ab' + 'ba' + 'ab');
  expect(files()).toEqual(['order.txt']);
});

test('--gpu-metrics starts a sampler for its runs, and says once for each side why that got nothing', async () => {
  const { cwd, env } = project().options;
  const args = ['compare', '--gpu-metrics', '--runs=2', '--warmup=0', command('a', 1e5), command('b', 1e5)];
  const { status, stdout } = await runCli(args, { cwd, env: { ...env, CUDA_VISIBLE_DEVICES: '' } });
  expect(status).toBe(0);
  expect(stdout.match(/There are no GPU metrics/g)).toHaveLength(2);
});

test('by default it stops after ten runs if they agree', async () => {
  const { status, stdout } = await project().cli(
    'compare',
    '--format=json',
    command('a', 1e5),
    command('b', 1e5),
  );
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'same',
    sides: { after: { totalsNs: { length: 10 } } },
  });
});

test('the traces that --save keeps give the same diff, and are never mixed with others', async () => {
  const { cli, files } = project();
  const args = [
    '--runs=2',
    '--warmup=0',
    '--detail=submit',
    '--save=kept',
    command('a', 2e5),
    command('b', 1e5),
  ];
  const compared = await cli('compare', '--show-output', ...args);
  expect(compared).toMatchObject({ status: 0, stderr: expect.stringContaining('printed by b') });
  expect(compared.stdout).toMatch(/^submit +faster/m);
  const [a1, a2, b1, b2] = files('kept').map((file) => `kept/${file}`);
  const ofGpu = compared.stdout.replace(/^(The whole command|The time from|What \w+ most).*\n/gm, '');
  expect((await cli('diff', b1, b2, '--against', a1, a2)).stdout).toBe(ofGpu);
  expect(await cli('compare', ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not empty'),
  });
});

test.each([
  ['pausing', expect.stringMatching(/unknown|sleep|wait/)],
  ['late', 'outside'],
])('a program that is %s, with the same GPU time, exits 1', async (name, cause) => {
  const { status, stdout } = await project().cli(
    'compare',
    '--runs=5',
    '--warmup=0',
    '--format=json',
    command('a', 1e5),
    command(name, 1e5),
  );
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    { verdict: 'slower', total: { verdict: 'same' }, elapsed: { verdict: 'slower', cause } },
  ]);
});

test('--counts finds one more dispatch in every format, and ignores times', async () => {
  const { cli, order } = project();
  const grown = (...flags) => cli('compare', '--counts', ...flags, command('a', 10), command('more', 10));
  const { status, stdout } = await grown();
  expect([status, order()]).toEqual([1, 'amoremorea']);
  expect(stdout).toMatch(/^dispatches +grew +10 +11 +blur 10 → 11$/m);
  expect(stdout).toMatch(/^round trips +not counted$/m);
  expect((await grown('--runs=1', '--format=markdown')).stdout).toContain(
    '| dispatches | **grew** | 10 | 11 |',
  );
  expect((await grown('--runs=1', '--format=html')).stdout).toContain(
    '<h1>These grew: submits, dispatches, invocations.</h1>',
  );
  expect(await grown('--runs=1', '--threshold=15')).toMatchObject({ status: 0 });
  expect(
    await cli('compare', '--counts', '--runs=1', command('a', 10), command('pausing', 10)),
  ).toMatchObject({ status: 0 });
});

test('--counts refuses a trace that has lost a count', async () => {
  const { cli } = project();
  for (const detail of ['dispatch', 'submit'])
    await cli('run', '-o', `${detail}.gputrace`, `--detail=${detail}`, '--', process.execPath, app, 'a', '1');
  expect(await cli('diff', '--counts', 'dispatch.gputrace', 'submit.gputrace')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Only "before" has these counts, so growth could be hidden: dispatches'),
  });
});

test.each([
  ['fails', ['echo no model >&2; exit 3', command('b', 1)], /ended with status 3.* It printed:\nno model/],
  ['does not exist', [command('a', 1), 'no-such-program'], /status 127[^]*not found/],
  [
    'uses no GPU',
    [command('a', 1), 'true'],
    /Nothing was traced in "true" \(after\)\. No process used Vulkan/,
  ],
  ['is not in quotes', ['node', 'a.js', 'node', 'b.js'], /each in quotes/],
  ['has no runs', ['--runs=0', 'a', 'b'], /--runs cannot be "0"/],
])('a command that %s exits 2, and says why', async (_, args, message) => {
  const { cli, files } = project();
  expect(await cli('compare', ...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(files().filter((file) => file !== 'order.txt')).toEqual([]);
});

test('traces that a size limit has cut are not compared', async () => {
  const { cli } = project();
  await cli('run', '-o', 'cut.gputrace', '--max-size=64kB', '--', process.execPath, app, 'flood', '100');
  expect(await cli('diff', 'cut.gputrace', 'cut.gputrace')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('size limit'),
  });
});

test('a signal ends it and its command, and leaves no file behind', async () => {
  const { options, files } = project();
  const waiting = 'sleep 1000 & echo started; wait';
  const { child, done, waitFor } = startCli(['compare', '--show-output', waiting, waiting], options);
  await waitFor(/started/);
  child.kill('SIGTERM');
  // The output stays open for as long as the command lives.
  expect(await done).toMatchObject({ signal: 'SIGTERM' });
  expect(files()).toEqual([]);
});
