// GpuTracerError, and a cause of each code that reaches a program. The commands show theirs only as the exit status 2.
const fs = require('node:fs');
const { root } = require('../support/process');
const { runProgram } = require('../support/program');
const { Project } = require('./support/project');

test('GpuTracerError is an Error with a code and a cause', () => {
  const { GpuTracerError } = require('gpu-tracer');
  const error = new GpuTracerError('ERR_OF_MY_OWN', 'It failed.', { cause: 'the cause' });
  expect(error).toBeInstanceOf(Error);
  expect(error).toMatchObject({ name: 'GpuTracerError', code: 'ERR_OF_MY_OWN', message: 'It failed.' });
  expect(error.cause).toBe('the cause');
});

test('each mistake or failure throws a GpuTracerError with its code', async () => {
  const thrown = await runProgram(async ({ require, Device, sim, directory }) => {
    const fs = require('node:fs');
    const { GpuTracerError, createGpuTracer, readTrace } = require('gpu-tracer');
    const { compare, gpuTimed, measure } = require('gpu-tracer/bench');
    const thrown = [];
    const attempt = async (expected, action) => {
      const error = await (async () => action())().then(String, (error) => error);
      thrown.push({ expected, code: error instanceof GpuTracerError ? error.code : `${error}` });
    };

    const output = `${directory}/app.gputrace`;
    const gpu = new Device({ hostQueryReset: true });
    const tracer = createGpuTracer({ vulkan: gpu.handles, output, maxPendingZones: 1 });
    const queue = gpu.queue();
    const record = () =>
      gpu.record((commands) =>
        tracer.zone('work', () => commands.dispatch(10), { commandBuffer: commands.handle }),
      );
    const submit = (...buffers) =>
      tracer.submit(
        queue.handle,
        buffers.map(({ handle }) => handle),
        () => void queue.submit(buffers),
      );

    await attempt('ERR_INVALID_OPTION', () => createGpuTracer({ detail: 'everything' }));
    await attempt('ERR_OUTPUT', () => createGpuTracer({ output: `${directory}/missing/app.gputrace` }));
    await attempt('ERR_INVALID_ARGUMENT', () => tracer.beginZone(5));
    await attempt('ERR_INVALID_HANDLE', () => tracer.beginZone('work', { commandBuffer: 0n }));
    await attempt('ERR_UNKNOWN_ZONE', () => tracer.endZone(123_456));
    const buffer = record();
    await attempt('ERR_BUFFER_IN_FLIGHT', () => submit(buffer, buffer));

    await attempt('ERR_DISABLED', () => measure(createGpuTracer({ enabled: false }), 'work', () => {}));
    await attempt(
      'ERR_NO_GPU_WORK',
      gpuTimed(tracer, () => {}),
    );
    await attempt(
      'ERR_ZONES_LOST',
      gpuTimed(tracer, () => submit(record(), record())),
    );
    await attempt('ERR_INVALID_ARGUMENT', () => compare({ version: 1 }, { version: 1 }));

    sim.set({ hold: true });
    submit(buffer);
    await attempt('ERR_TIMEOUT', () => tracer.flush({ timeoutMs: 1 }));
    await attempt('ERR_TIMEOUT', () => tracer.flushSync({ timeoutMs: 1 }));
    await attempt('ERR_ABORTED', () => tracer.flush({ signal: AbortSignal.abort() }));
    const lost = tracer.flush();
    sim.set({ deviceLost: true });
    await attempt('ERR_DEVICE_LOST', () => lost);
    await tracer.close();
    await attempt('ERR_CLOSED', () => tracer.frame());

    const read = (contents) => async () => {
      const file = `${directory}/${thrown.length}.gputrace`;
      if (contents !== undefined) fs.writeFileSync(file, contents);
      for await (const batch of readTrace(file)) void batch;
    };
    await attempt('ERR_TRACE_UNREADABLE', read(undefined));
    await attempt('ERR_TRACE_EMPTY', read(''));
    await attempt('ERR_TRACE_FOREIGN', read('This is a text file, and not a trace at all.'));
    // The version is the four bytes after "GPUTRACE".
    await attempt('ERR_TRACE_VERSION', read(fs.readFileSync(output).fill(200, 8, 9)));
    return thrown;
  });
  expect(thrown).toHaveLength(19);
  expect(thrown.map(({ code }) => code)).toEqual(thrown.map(({ expected }) => expected));
});

/** The code with which createGpuTracer() fails in `project`. `options` is source text. */
async function codeOfCreating(project, options, env) {
  project.write(
    'main.js',
    `try { require('gpu-tracer').createGpuTracer(${options}); } catch (error) { console.log(error.code); }`,
  );
  return (await project.startNode(['main.js'], env).done).stdout.trim();
}

test('ERR_NO_LOADER, when the Vulkan loader cannot be loaded', async () => {
  const project = new Project();
  project.write('libvulkan.so.1', '');
  // Without a loader the handles are never used, but they must be addresses that can be read.
  const handle = `require(${JSON.stringify(require.resolve('koffi'))}).alloc('uint64_t', 1)`;
  const handles = ['instance', 'physicalDevice', 'device'].map((key) => `${key}: ${handle}`);
  const options = `{ vulkan: { ${handles}, queues: [{ queue: ${handle}, family: 0 }] } }`;
  expect(await codeOfCreating(project, options, { LD_LIBRARY_PATH: project.folder })).toBe('ERR_NO_LOADER');
});

test('ERR_NATIVE_LOAD, when the package is installed without its native libraries', async () => {
  const project = new Project();
  const { files } = JSON.parse(project.read('node_modules/gpu-tracer/package.json'));
  fs.rmSync(project.path('node_modules/gpu-tracer'));
  for (const entry of ['package.json', ...files].filter((each) => each !== 'prebuilds')) {
    if (fs.existsSync(`${root}/${entry}`))
      fs.cpSync(`${root}/${entry}`, project.path(`node_modules/gpu-tracer/${entry}`), { recursive: true });
  }
  // For the package's own dependencies.
  fs.symlinkSync(`${root}/node_modules`, project.path('node_modules/gpu-tracer/node_modules'));
  expect(await codeOfCreating(project, '')).toBe('ERR_NATIVE_LOAD');
});
