// `run` follows the whole process tree.
const fs = require('node:fs');
const path = require('node:path');
const { lavapipe, swiftShader, validation } = require('../../support/drivers');
const { cli, root, runNode } = require('../../support/process');
const { line, newFolder, program, traceRun } = require('../../support/run/run');
const { directory: built, simulated } = require('../../support/simulated/driver');

const WHOLE = { dropped: 0, complete: true, warnings: [] };
const shell = (script) => ['sh', '-c', script];

test.each([
  ['a shell', shell(`true; ${line('work:blur')}; true`)],
  ['an exec', shell(`exec ${line('work:blur')}`)],
  [
    'Python',
    ['python3', '-c', 'import subprocess, sys; subprocess.run(sys.argv[1:])', ...program('work:blur')],
  ],
  ['npm run', ['npm', 'run', '--silent', 'start']],
  ['npx', ['npx', '--offline', '-c', line('work:blur')]],
])('the child of %s is traced, and the wrapper adds no noise', async (_, command) => {
  const cwd = newFolder();
  fs.writeFileSync(path.join(cwd, 'package.json'), JSON.stringify({ scripts: { start: line('work:blur') } }));
  const run = await traceRun(command, { cwd, env: { npm_config_update_notifier: 'false' } });
  expect(run).toMatchObject({ status: 0, stderr: expect.stringMatching(/^blur +dispatch +1 /m) });
  const processes = [{ command: `node ${program()[1]}` }];
  expect(await run.report()).toMatchObject({ ...WHOLE, processes });
});

test('processes that run at once lie apart on one timeline, and one without a device is not listed', async () => {
  const first = line('work:a', 'touch:1', 'untilFile:2', 'work:c');
  const second = line('untilFile:1', 'work:b', 'touch:2');
  const run = await traceRun(shell(`${first} & ${second} & ${line('instance', 'abort')} & wait`));
  const [a, b, c] = (await run.read()).dispatches.sort((x, y) => Number(x.startNs - y.startNs));
  expect([a.name, b.name, c.name]).toEqual(['a', 'b', 'c']);
  expect([b.pid === a.pid, c.pid === a.pid]).toEqual([false, true]);
  expect(await run.report()).toMatchObject({ ...WHOLE, processes: [{}, {}] });
});

test('a program that is not Node is traced', async () => {
  const run = await traceRun([path.join(built, 'vulkan_client'), 'exit', '1'], { env: simulated() });
  expect(await run.read()).toMatchObject({ ...WHOLE, kernels: Array(20).fill('a') });
});

test('a program that brings its own loader is traced', async () => {
  const cwd = newFolder();
  const script = `new (require('${root}/test/support/vulkan').Instance)();
    console.log(process.report.getReport().sharedObjects.find((file) => /libvulkan\\.so/.test(file)))`;
  const { stdout: system } = await traceRun([process.execPath, '-e', script]);
  fs.copyFileSync(system.trim(), path.join(cwd, 'libvulkan.so.1'));
  const run = await traceRun(
    shell(`export LD_LIBRARY_PATH=${cwd}; "$0" -e "$1"; ${line('work:blur')}`).concat(
      process.execPath,
      script,
    ),
  );
  expect(run.stdout).toContain(cwd);
  expect((await run.read()).kernels).toEqual(['blur']);
});

test.each([
  ['a loader that lacks VK_ADD_LAYER_PATH', 'unset VK_ADD_LAYER_PATH'],
  ['a wrapper that sets XDG_DATA_DIRS', 'export XDG_DATA_DIRS=/usr/share'],
  [
    'a wrapper that sets its own layers',
    `export VK_LAYER_PATH=/usr/share/vulkan/explicit_layer.d VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation`,
  ],
])("the layer loads once, and the user's too, given %s", async (_, script) => {
  const env = { ...validation(), VK_LOADER_DEBUG: 'layer' };
  const run = await traceRun(shell(`${script}; ${line('work:blur')}`), { env });
  const layers = [...run.stderr.matchAll(/Insert instance layer "?(\w+)/g)].map((match) => match[1]);
  expect(layers.sort()).toEqual(['VK_LAYER_GPUTRACER_timestamps', 'VK_LAYER_KHRONOS_validation']);
  expect(await run.read()).toMatchObject({ ...WHOLE, kernels: ['blur'] });
});

test("a child's own zones join the trace, and nothing is timed twice", async () => {
  const run = await traceRun(program('tracer', 'zone:step:blur', 'collected'));
  const { zones, ...rest } = await run.read();
  expect(rest).toMatchObject(WHOLE);
  expect(zones.map(({ name }) => name)).toEqual(['blur', 'between barriers', 'submit', 'step']);
  expect(run.stdout).toBe('blur,between barriers,submit,step\n');
});

test('a run inside a run takes none of its settings, and the outer one says where the work went', async () => {
  const inner = [process.execPath, cli, 'run', '-o', 'inner.gputrace', ...program('work:blur')];
  const run = await traceRun(inner, { flags: ['--delay=1h'] });
  expect((await run.read(path.join(run.cwd, 'inner.gputrace'))).kernels).toEqual(['blur']);
  expect(run.stderr.match(/^(gpu-tracer|Warning): .*/gm)).toEqual([
    expect.stringMatching(/ran under a "gpu-tracer run" of its own, so its work went to .*inner\.gputrace/),
  ]);
});

test.each([
  ['beside one that is traced', [line('work:blur')]],
  ['alone', []],
])('a process that is started without our variables is named, %s', async (_, others) => {
  const escaped = `env -i VK_DRIVER_FILES="$VK_DRIVER_FILES" ${line('work:lost', 'sleep:1000')}`;
  const { stderr } = await traceRun(shell([...others, escaped, 'true'].join('; ')));
  expect(stderr).toMatch(/program\.js" loaded Vulkan and was not traced, because/s);
});

describe('names', () => {
  const client = [process.execPath, path.join(root, 'examples/clients/webgpu-app.mjs')];
  const env = { ...swiftShader(), FRAMES: '1' };

  test('the unchanged WebGPU client shows its labels and WGSL names, and keeps its own toggles', async () => {
    const run = await traceRun(client, { env: { ...env, DAWN_FLAGS: 'enable-dawn-features=dump_shaders' } });
    expect(await run.read()).toMatchObject({
      ...WHOLE,
      dispatches: ['light', 'medium', 'heavy'].map((name) => ({
        name: `${name}-pipeline`,
        entryPoint: `${name}_main`,
      })),
    });
    expect(run.stdout + run.stderr).toContain('Dumped WGSL');
  });

  test('a script that replaces NODE_OPTIONS loses them, and the summary says so', async () => {
    const run = await traceRun(['env', 'NODE_OPTIONS=--no-warnings', ...client], { env });
    expect((await run.read()).warnings).toEqual([
      expect.stringMatching(/named by hashes.*NODE_OPTIONS lacks/),
    ]);
  });

  test("likewise one that removes llama.cpp's variable", async () => {
    const script = `new (require('${root}/test/support/vulkan').Instance)({ application: 'ggml-vulkan' })`;
    const warnings = async (...wrapper) =>
      (await traceRun([...wrapper, process.execPath, '-e', script])).stderr.includes('GGML_VK_DEBUG_MARKERS');
    expect([await warnings(), await warnings('env', '-u', 'GGML_VK_DEBUG_MARKERS')]).toEqual([false, true]);
  });

  test.each([['[own, ...webgpuFlags]'], ['[...webgpuFlags, own]'], ['withWebgpuFlags([own])']])(
    "without run, create(%s) keeps both the program's toggles and the names",
    async (flags) => {
      const script = `const { createGpuTracer, webgpuFlags, withWebgpuFlags } = require('gpu-tracer');
      const [tracer, own] = [createGpuTracer(), 'enable-dawn-features=dump_shaders'];
      process.env.DAWN_FLAGS = ${flags}.join(';');
      import(process.argv[1]).then(async () => console.log([...(await tracer.close())].map((zone) => zone.entryPoint)));`;
      const { stdout, stderr } = await runNode(['-e', script, client[1]], { env });
      expect(stdout).toContain("'heavy_main'");
      expect(stdout + stderr).toContain('Dumped WGSL');
    },
  );

  test("the preload does not stop a program under Node's permission model", async () => {
    const flag = ['--permission', '--experimental-permission'].find((each) =>
      process.allowedNodeEnvironmentFlags.has(each),
    );
    expect(await traceRun([process.execPath, flag, '-p', '6 * 7'])).toMatchObject({
      status: 0,
      stdout: '42\n',
    });
  });

  test('--no-names leaves the libraries alone', async () => {
    const { kernels } = await (await traceRun(client, { env, flags: ['--no-names'] })).read();
    expect(kernels).toEqual(Array(3).fill(expect.stringMatching(/^shader_/)));
  });

  test.each([
    [[], /^1 --require ".*preload.js" --no-warnings\n$/],
    [['--no-names'], /^ --no-warnings\n$/],
    [['--detail=submit'], /^ --require ".*preload.js" --no-warnings\n$/],
    [['--detail=zones'], /^ --no-warnings\n$/],
    [['--no-names', '--cpu'], /^ --require ".*preload.js" --no-warnings\n$/],
  ])('with %j the environment holds only the help that is needed', async (flags, expected) => {
    const env = { ...lavapipe(), NODE_OPTIONS: '--no-warnings' };
    const run = await traceRun(shell('echo "$GGML_VK_DEBUG_MARKERS $NODE_OPTIONS"'), { flags, env });
    expect(run.stdout).toMatch(expected);
  });
});
