// What gets into the files that people share. test/support/promises checks the trace itself, for each source.
const fs = require('node:fs');
const path = require('node:path');
const { gunzipSync } = require('node:zlib');
const { FileForm } = require('../../dist/format/file-form');
const { isInPackage } = require('../../dist/model/stack-files');
const { pathRules } = require('../../dist/util/path-rules');
const { publicName } = require('../../dist/util/source-maps/position');
const { describeCommand } = require('../../dist/util/describe-command');
const { dataOf } = require('../support/outputs/report');
const { root, runCli, temporaryDirectory } = require('../support/process');
const { simulated } = require('../support/simulated/driver');

const SECRET = 'not-a-real-password';
const home = fs.realpathSync(temporaryDirectory());
const project = path.join(home, 'my project');
const inProject = (file) => path.join(project, file);

fs.mkdirSync(inProject('src'), { recursive: true });
fs.writeFileSync(inProject('package.json'), '{}');
fs.writeFileSync(inProject('setup.js'), '');
fs.writeFileSync(inProject(SECRET), '');
fs.writeFileSync(
  path.join(home, 'helper.js'),
  "module.exports = (tracer, work) => tracer.zone('outside', work);",
);
const PROGRAM = `
  if (process.env.TITLE) process.title = process.env.TITLE;
  const tracer = require(${JSON.stringify(root)}).createGpuTracer();
  const gpu = new (require(${JSON.stringify(require.resolve('../support/vulkan'))}).Device)();
  const work = () => gpu.run((commands) => commands.dispatch(1000, 1, 'blur'));
  for (let i = 0; i < 5; i++) tracer.zone('/users/me', () => require(process.env.HOME + '/helper.js')(tracer, work));
  tracer.zone(process.env.HOME + '/blur.wgsl', work);
  tracer.closeSync();
  gpu.destroy();`;
fs.writeFileSync(inProject('src/app.js'), PROGRAM);

const cli = (args, { env, cwd = project } = {}) =>
  runCli(args, { cwd, env: { ...simulated(), HOME: home, ...env } });
const APP = ['node', inProject('src/app.js'), `--key=${SECRET}`, SECRET];

function textOf(file) {
  const bytes = fs.readFileSync(inProject(file));
  if (file.endsWith('.pprof')) return gunzipSync(bytes).toString();
  return bytes.includes('H4sI') ? JSON.stringify(dataOf(bytes.toString())) : bytes.toString();
}

function expectClean(text) {
  expect(text).not.toContain(SECRET);
  expect(text).not.toContain(home);
}

beforeAll(() => cli(['run', '-o', inProject('app.gputrace'), '--', ...APP], { cwd: inProject('src') }));

test('paths are relative to the project, the home folder is ~, and a name that looks like a path stays', async () => {
  const rows = (await cli(['report', 'app.gputrace', '--format=csv'])).stdout
    .split('\n')
    .map((row) => row.split(','));
  const files = Object.fromEntries(rows.filter((row) => row[1] === 'zone').map((row) => [row[0], row[18]]));
  expect(files).toEqual({ '/users/me': 'src/app.js', outside: '~/helper.js', '~/blur.wgsl': 'src/app.js' });
});

test.each(['table', 'json', 'csv', 'html', 'perfetto', 'chrome', 'pprof'])(
  'a report as %s has no secret and no home folder',
  async (format) => {
    const output = `report.${format}`;
    expect(
      await cli(['report', inProject('app.gputrace'), `--format=${format}`, '-o', output]),
    ).toMatchObject({ status: 0 });
    expectClean(textOf(output));
  },
);

test('nor has what compare prints and saves', async () => {
  const line = `KEY='a ${SECRET}' node "${APP[1]}" --key=${SECRET}`;
  const compare = (...args) => cli(['compare', '--runs=1', '--warmup=0', ...args]);
  const [printed, failed] = [
    await compare('--save=kept', '--format=json', line, line),
    await compare(line, `false ${SECRET}`),
  ];
  expect(JSON.parse(printed.stdout).sides.before.commands).toEqual(['node src/app.js']);
  expect(failed.stderr).toContain('"false" (after) ended with status 1');
  [printed.stdout, printed.stderr, failed.stderr, textOf('kept/before-1.gputrace')].forEach(expectClean);
});

test.each(['json', 'html'])(
  'nor has a diff as %s of files that are given by their full paths',
  async (format) => {
    const { stdout } = await cli([
      'diff',
      inProject('app.gputrace'),
      inProject('app.gputrace'),
      `--format=${format}`,
    ]);
    expect(stdout).toContain('app.gputrace');
    expectClean(stdout);
  },
);

test("in a monorepo, a path outside the project's own package is relative too", async () => {
  const cwd = inProject('packages/app');
  fs.mkdirSync(cwd, { recursive: true });
  fs.writeFileSync(path.join(cwd, 'package.json'), '{}');
  await cli(['run', '-o', 'app.gputrace', '--', ...APP], { cwd });
  const text = textOf('packages/app/app.gputrace');
  expect(text).toContain('../../src/app.js');
  expectClean(text);
});

test.each([
  ['https://me:secret@example.com/app.js?token=secret#secret', 'https://example.com/app.js'],
  ['http://localhost:5173/node_modules/@scope/a.js?v=1', 'http://localhost:5173/node_modules/@scope/a.js'],
  ['data:text/javascript,secret', 'data:'],
  ['/src/what?.js', '/src/what?.js'],
])('the script %s is recorded as %s', (script, name) => {
  expect(publicName(script)).toBe(name);
});

test.each([
  [['node', '-r', './setup.js', '--title', 'x', 'src/app.js', SECRET], 'x', {}],
  [['node', '--require', './setup.js', '--no-warnings', 'src/app.js', SECRET], 'node src/app.js', {}],
  [['node', 'src/app', SECRET], 'node', {}],
  [['node', '-e', `require('./src/app.js')`, SECRET], 'node', {}],
  [['node', 'src/app.js', SECRET], 'npm', { TITLE: `npm exec ${SECRET}` }],
])('the command %j is known as "%s"', async (words, command, env) => {
  await cli(['run', '--no-names', '-o', 'words.gputrace', '--', ...words], { env });
  const { processes } = JSON.parse((await cli(['report', '--format=json', 'words.gputrace'])).stdout);
  expect(processes).toMatchObject([{ command }]);
});

test.each([
  [['/usr/bin/python3.11', '-m', 'vllm', `--token=${SECRET}`], 'python3.11 -m vllm'],
  [['deno', 'run', '-A', __filename, SECRET], `deno ${__filename}`],
  [['node', '-e', 'code', __filename], 'node'],
  [['node', 'missing', __filename], 'node'],
  [['./server', __filename], 'server'],
  [[`npm exec ${SECRET}`], 'npm'],
])('JavaScript describes %j by the same rules', (words, command) => {
  expect(describeCommand(words)).toBe(command);
});

test('an output is no more readable than its trace, also if it exists already', async () => {
  fs.copyFileSync(inProject('app.gputrace'), inProject('private.gputrace'));
  fs.chmodSync(inProject('private.gputrace'), 0o600);
  fs.writeFileSync(inProject('old.csv'), '', { mode: 0o644 });
  await cli(['view', 'private.gputrace'], { env: { BROWSER: 'true' } });
  await cli(['report', 'private.gputrace', '-o', 'old.csv']);
  await cli(['diff', 'app.gputrace', 'private.gputrace', '-o', 'diff.md']);
  const modes = ['private.gputrace.html', 'old.csv', 'diff.md'].map(
    (file) => fs.statSync(inProject(file)).mode & 0o777,
  );
  expect(modes).toEqual([0o600, 0o600, 0o600]);
});

test('a host without a name is called after its trace', async () => {
  const old = path.join(root, 'test/fixtures/v1.gputrace');
  const { processes } = JSON.parse((await cli(['report', '--format=json', old, 'app.gputrace'])).stdout);
  expect(processes.map(({ host }) => host)).toEqual(['example', 'app']);
});

test("the tracer's own files are known as such after their paths are shortened", () => {
  const own = new FileForm(pathRules()).shorten(path.join(root, 'dist/index.js'));
  expect([own, isInPackage(own), isInPackage('dist/index.js')]).toEqual([
    'node_modules/gpu-tracer/dist/index.js',
    true,
    false,
  ]);
});
