// `gpu-tracer run --api`, and the programs that only WebGPU's own timestamps can trace.
const fs = require('node:fs');
const path = require('node:path');
const { swiftShader } = require('../../support/drivers');
const { findChromium, OFFLINE_FLAGS } = require('../../support/outputs/browser');
const { root, runCli } = require('../../support/process');
const { packageCopy } = require('../../support/run/broken-copy');
const { newFolder, traceRun } = require('../../support/run/run');
const { MAIN, programVariable } = require('../../support/webgpu-queries/run');

const CLIENT = path.join(root, 'examples/clients/webgpu-app.mjs');

async function threeRuns({ gpu, openDevice }) {
  const { kernel, run, device } = await openDevice(gpu);
  for (const name of ['a', 'b', 'c']) run(kernel(name, { entry: name }));
  await device.queue.onSubmittedWorkDone();
}

const trace = (flags, program = threeRuns, options = {}) =>
  traceRun([process.execPath, MAIN], {
    flags,
    env: { ...swiftShader(), ...programVariable(program, { importsProduct: false, ...options }) },
  });

const queuesIn = ({ zones }) => [...new Set(zones.map(({ queue }) => queue))];

test.each([
  [[], 'graphics 0.0'],
  [['--api=vulkan'], 'graphics 0.0'],
  [['--api=webgpu'], 'queue'],
  [['--api=webgpu', '--no-names'], 'queue'],
])('with %j, Dawn on Vulkan is timed once, on the queue "%s"', async (flags, queue) => {
  const contents = await (await trace(flags)).read();
  expect([contents.kernels, queuesIn(contents)]).toEqual([['a', 'b', 'c'], [queue]]);
  expect(contents).toMatchObject({ complete: true, warnings: [] });
});

test('a program that is killed at once is not said to have had no device', async () => {
  const { stderr } = await trace(['--api=webgpu'], async ({ gpu, openDevice }) => {
    const { kernel, run } = await openDevice(gpu);
    run(kernel('work'));
    process.kill(process.pid, 'SIGKILL');
  });
  expect(stderr).toContain(
    'A GPU device was created, but the trace ends before any of its work had finished.',
  );
});

test("a backend other than Vulkan is given to WebGPU's queries", async () => {
  const options = { flags: ['backend=null'] };
  const [auto, vulkan] = await Promise.all([
    trace([], threeRuns, options),
    trace(['--api=vulkan'], threeRuns, options),
  ]);
  // That backend runs nothing, so only the number of its timestamps means anything.
  expect((await auto.report()).cost.timestamps).toBe(6);
  expect(vulkan.stderr).toMatch(/Nothing was traced/);
});

test("work is in the trace once, whichever source the program's own tracer has", async () => {
  const program = async ({ product, create, openDevice }, usesQueries) => {
    const layer = usesQueries ? undefined : product.createGpuTracer();
    const gpu = (globalThis.kept = await create());
    const tracer = layer ?? product.createGpuTracer({ webgpu: gpu });
    const { kernel, run, device } = await openDevice(gpu);
    tracer.zone('own', () => run(kernel('work')));
    await device.queue.onSubmittedWorkDone();
    await tracer.close();
  };
  const namesUnder = async (api, args) => {
    const { zones } = await (await trace([`--api=${api}`], program, { args, importsProduct: true })).read();
    return zones.map(({ name }) => name).filter((name) => name === 'work' || name === 'own');
  };
  expect(
    await Promise.all([namesUnder('webgpu', true), namesUnder('webgpu', false), namesUnder('auto', true)]),
  ).toEqual([['work', 'own'], ['work'], ['work', 'own']]);
});

test('a real client has its results, labels, lines, shaders and samples', async () => {
  const flags = ['--api=webgpu', '--stacks', '--shaders', '--cpu', '--counters'];
  const run = await traceRun([process.execPath, CLIENT], { flags, env: swiftShader() });
  const { dispatches, warnings } = await run.read();
  expect([run.status, run.stdout]).toEqual([0, expect.stringMatching(/^ok: 9 dispatches/)]);
  expect(dispatches).toHaveLength(9);
  expect(dispatches).toContainEqual(
    expect.objectContaining({
      name: 'heavy-pipeline',
      enclosing: 'heavy-pass',
      caller: expect.objectContaining({ file: CLIENT }),
    }),
  );
  expect(warnings).toEqual([
    expect.stringContaining('--counters has no effect'),
    expect.stringContaining('only passes'),
  ]);
  expect(run.stderr).not.toMatch(/gave no samples|run with --overhead/);
  const { stdout } = await runCli(['kernel', run.trace, 'heavy-pipeline']);
  expect(stdout).toMatch(/workgroup size +64x1x1[^]*@compute/);
});

test.each([
  [['--delay=1h'], /was over before the delay/],
  [['--duration=1ms'], /Raise --delay or --duration/],
])('%j leaves the work out, and says so', async (flags, cause) => {
  expect((await trace(['--api=webgpu', ...flags])).stderr).toMatch(cause);
});

test('the trace stops at its size limit', async () => {
  const run = await trace(['--api=webgpu', '--max-size=64kB'], async ({ gpu, openDevice }) => {
    const { kernel, run, device } = await openDevice(gpu);
    const pipeline = kernel('work', { rounds: 1 });
    for (let i = 0; i < 1000; i++) await (run(pipeline), device.queue.onSubmittedWorkDone());
  });
  const { kernels, warnings, complete } = await run.read();
  expect(fs.statSync(run.trace).size).toBeLessThanOrEqual(64_000);
  expect(kernels.length).toBeGreaterThan(100);
  expect({ warnings, complete }).toEqual({
    warnings: [expect.stringContaining('size limit')],
    complete: true,
  });
});

test('a program that uses no WebGPU is told so', async () => {
  const { stderr } = await traceRun([process.execPath, '-e', ''], { flags: ['--api=webgpu'] });
  expect(stderr).toMatch(/Nothing was traced\. No process requested a WebGPU device.* Use --api auto\.$/m);
});

test('a browser is pointed to gpu-tracer/web', async () => {
  const flags = [
    '--headless',
    '--no-sandbox',
    '--disable-background-networking',
    `--user-data-dir=${newFolder()}`,
    ...OFFLINE_FLAGS,
  ];
  const { stderr } = await traceRun([findChromium(), ...flags, '--dump-dom', 'about:blank']);
  expect(stderr).toMatch(/^gpu-tracer: To trace a page, use "gpu-tracer run URL"/);
  expect(stderr).not.toContain('dropped the variables');
});

describe('without native libraries', () => {
  const folder = newFolder();
  const cli = packageCopy(folder);
  fs.rmSync(path.join(folder, 'build'), { recursive: true });
  fs.mkdirSync(path.join(folder, 'node_modules'));
  fs.symlinkSync(path.join(root, 'examples/node_modules/webgpu'), path.join(folder, 'node_modules/webgpu'));

  test('run traces WebGPU, and the reports open', async () => {
    const { status, stderr } = await cli(
      ['run', '--cpu', '-o', 'app.gputrace', '--', process.execPath, CLIENT],
      swiftShader(),
    );
    expect([status, stderr]).toEqual([0, expect.stringMatching(/^heavy-pipeline +dispatch +3 /m)]);
    for (const format of ['html', 'perfetto', 'pprof', 'csv'])
      expect((await cli(['report', `--format=${format}`, '-o', 'report', 'app.gputrace'])).status).toBe(0);
  });

  test('run ends by the signal of its command, and --api vulkan is refused', async () => {
    expect((await cli(['run', '--', 'sh', '-c', 'kill $$'])).signal).toBe('SIGTERM');
    expect(await cli(['run', '--api=vulkan', '--', 'true'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--api webgpu'),
    });
  });

  test('the doctor finds that WebGPU can be traced', async () => {
    const { status, stdout } = await cli(['doctor', '--json'], swiftShader());
    const { webgpu, problems, notes } = JSON.parse(stdout);
    expect({ status, problems, notes }).toEqual({
      status: 0,
      problems: [],
      notes: [expect.stringMatching(/^Only WebGPU can be traced/)],
    });
    expect(webgpu.adapter).toMatch(/SwiftShader/);
    expect(webgpu.gpuNs).toBeGreaterThan(0);
    expect(webgpu.gpuNs).toBeLessThan(webgpu.hostNs);
  });
});

test("under the layer, a program's own tracer with queries adds none of its work to the trace", async () => {
  const program = async ({ open }) => {
    const { tracer, kernel, submit, pass, dispatch } = await open();
    const work = kernel('work');
    submit((encoder) => pass(encoder, (each) => dispatch(each, work, work, work), { label: 'blur' }));
    await tracer.close();
  };
  const { zones } = await (await trace([], program, { importsProduct: true })).read();
  expect(zones.map(({ name }) => name)).toEqual(['work', 'work', 'work', 'blur', 'submit']);
});

test('another version in the project is refused before the command starts if queries are to be used', async () => {
  const cwd = newFolder();
  fs.mkdirSync(path.join(cwd, 'node_modules/gpu-tracer'), { recursive: true });
  fs.writeFileSync(path.join(cwd, 'node_modules/gpu-tracer/package.json'), '{ "version": "0.0.1" }');
  const under = (api) => traceRun(['echo', 'started'], { cwd, flags: [`--api=${api}`] });
  const stderr = expect.stringMatching(/the project has 0\.0\.1.*npx gpu-tracer/);
  expect(await under('webgpu')).toMatchObject({ status: 2, stdout: '', stderr });
  expect(await under('vulkan')).toMatchObject({ status: 0, stdout: 'started\n', stderr });
});
