// Capturing a dispatch from a program that knows nothing of it.
const fs = require('node:fs');
const { swiftShader } = require('../support/drivers');
const { newProject, programOf } = require('../support/explain/run');
const { run, runCli } = require('../support/process');

const scenario = (...args) => programOf('scenarios.mjs', ...args);

/** Expects the program to print what it does by itself, and the replay to give its outputs. */
async function explainScenario(args, flags = []) {
  const [project, [node, ...words]] = [newProject(), scenario(...args)];
  const alone = await run(node, words, { env: swiftShader() });
  expect(alone.stdout).toMatch(/ undefined\n/);
  const { status, stdout } = await project.run([
    'explain',
    args[0],
    '-o',
    'report.json',
    ...flags,
    '--',
    node,
    ...words,
  ]);
  expect({ status, printed: stdout.slice(0, alone.stdout.length) }).toEqual({
    status: 0,
    printed: alone.stdout,
  });
  expect(fs.readdirSync(project.temporary)).toEqual([]);
  const report = JSON.parse(fs.readFileSync(project.path('report.json'), 'utf8'));
  expect(report).toMatchObject({ outputs: 'same', warnings: [] });
  return { ...report, project, stdout };
}

test.each([[[]], [['traced']]])(
  'an indirect dispatch in the middle of a pass, with offsets, overrides and immediates %j',
  async (manner) => {
    const { counts, workgroups, constants, project } = await explainScenario(
      ['crowded', ...manner],
      ['--nth=2'],
    );
    expect({ workgroups, constants }).toEqual({ workgroups: [2, 1, 1], constants: { 7: 0.5 } });
    expect(counts).toMatchObject({ invocations: 16, bytesRead: 16 * 8 * 4, flops: 16 * 10 });
    // Without --save, nothing holds the program's data.
    expect(fs.readdirSync(project.cwd).sort()).toEqual(['node_modules', 'report.json', 'tmp']);
  },
);

test('a level of a texture, a sampler, depth and a storage texture', async () => {
  const { counts, project } = await explainScenario(['textures'], ['--save', 'kept']);
  expect(counts).toMatchObject({ textureReads: 64, textureWrites: 32 });
  const files = fs.readdirSync(project.path('kept'));
  expect(files).toEqual(
    expect.arrayContaining(['0.after.bin', '4.after.bin', 'capture.json', 'kernel.wgsl']),
  );
  for (const file of ['', ...files]) expect(fs.statSync(project.path(`kept/${file}`)).mode & 0o077).toBe(0);
  expect(fs.readFileSync(project.path('kept/capture.json'), 'utf8')).not.toMatch(/scenarios|node_modules/);
});

test('of several shapes, the one that takes the most time is typical', async () => {
  const { workgroups, dispatch, stdout } = await explainScenario(['shapes']);
  expect({ workgroups, dispatch }).toEqual({
    workgroups: [32, 1, 1],
    dispatch: { number: 6, alike: 3, all: 23 },
  });
  expect(stdout).toMatch(/\n█+.? +\d+% .* 2 +for \(var round/);
});

test.each([
  ['destroys its device at once', 'destroy', []],
  ['exits at once', 'exit', ['The program ended with status 3.']],
  ['works in a Worker with an environment of its own', 'worker', []],
])('a program that %s', async (_, manner, warnings) => {
  const report = await newProject().json(['explain', 'main', '--', ...scenario('plain', manner)]);
  expect(report).toMatchObject({ status: 0, outputs: 'same', counts: { flops: 512 }, warnings });
});

test('a server is explained once Ctrl-C has ended it', async () => {
  const { child, done, waitFor } = newProject().start([
    'explain',
    'plain',
    '--',
    ...scenario('plain', 'serve'),
  ]);
  await waitFor(/ undefined\n/);
  child.kill('SIGINT');
  expect(await done).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('256 invocations: 512 flops'),
  });
});

test('SIGTERM ends the program and the command, and leaves nothing behind', async () => {
  const project = newProject();
  const { child, done, waitFor } = project.start(['explain', 'plain', '--', ...scenario('plain', 'serve')]);
  await waitFor(/ undefined\n/);
  child.kill('SIGTERM');
  expect([(await done).status, fs.readdirSync(project.temporary)]).toEqual([143, []]);
});

test.each([
  [
    'a wrong name',
    ['blur', '--', ...scenario('drawn')],
    /No compute kernel has that name.*\n {2}blur_rows\n/,
  ],
  ['a render pipeline', ['drawn', '--', ...scenario('drawn')], /It is a render pipeline.*--detail draw/],
  [
    'a texture that cannot be copied',
    ['multisampled', '--', ...scenario('multisampled')],
    /because it uses a multisampled texture/,
  ],
  ['too few dispatches', ['plain', '--nth=2', '--', ...scenario('plain')], /dispatched only 1 time\./],
  [
    'a program without WebGPU',
    ['plain', '--', 'true'],
    /No WebGPU device .*Nsight Compute.*gpu-tracer kernel/,
  ],
  ['neither a command nor a capture', ['plain'], /Name a kernel, and then a URL/],
])('%s is explained', async (_, args, message) => {
  const project = newProject();
  expect(await project.run(['explain', '--save=kept', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
  expect([fs.readdirSync(project.temporary), fs.existsSync(project.path('kept'))]).toEqual([[], false]);
});

test('a dispatch past the limit on size is refused, and one below it is taken less often', () => {
  const { Chooser } = require('../../dist/capture/in-program/chooser');
  const chooser = new Chooser({ name: 'any' });
  const taken = (key, bytes) =>
    Array.from({ length: 100 }, (_, i) => (chooser.choose(key, bytes) === undefined ? [] : i + 1)).flat();
  expect([taken('small', 2 ** 20), taken('large', 2 ** 30), taken('huge', 2 ** 30 + 4)]).toEqual([
    [1, 4, 16, 64],
    [1, 4],
    [],
  ]);
  expect(chooser.shapes.get('huge').refusal).toMatch(/a capture's limit is 1\.00 GiB/);
});

test("the first screen gives the command for the top kernel, without the program's arguments", async () => {
  const args = ['run', '-o', newProject().path('app.gputrace'), '--', ...scenario('shapes', 'token=secret')];
  const { stderr } = await runCli(args, { env: swiftShader() });
  expect(stderr).toContain(' gpu-tracer explain shapes -- node test/support/explain/scenarios.mjs …\n');
});
