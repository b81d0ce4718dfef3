// The tracer changes nothing in a program that the source in use does not need.
const fs = require('node:fs');
const path = require('node:path');
const { swiftShader } = require('../../support/drivers');
const { root, runNode } = require('../../support/process');
const { newFolder, traceRun } = require('../../support/run/run');
const { runWebGpu } = require('../../support/webgpu-queries/run');

const DAWN = path.join(root, `examples/node_modules/webgpu/dist/linux-${process.arch}/dawn.node`);

test('with GPU_TRACER_ENABLED=0, the import hooks nothing and adds no flags', async () => {
  const script = `
    const before = [process.dlopen, Reflect.ownKeys(process).length, Reflect.ownKeys(globalThis).length];
    const { createGpuTracer, webgpuFlags, withWebgpuFlags } = require('.');
    createGpuTracer();
    const after = [process.dlopen, Reflect.ownKeys(process).length, Reflect.ownKeys(globalThis).length];
    console.log(JSON.stringify([after.map((each, i) => each === before[i]), webgpuFlags, withWebgpuFlags(['own'])]));`;
  const { stdout } = await runNode(['-e', script], { env: { GPU_TRACER_ENABLED: '0' } });
  expect(JSON.parse(stdout)).toEqual([[true, true, true], [], ['own']]);
});

/** Under `run`, prints the flags that reach Dawn, and whether its encoders have been wrapped. */
async function createUnderRun(flags, platform) {
  const cwd = newFolder();
  // This hook lies beneath the tracer's, as long as it is loaded first.
  const spy = `
    ${platform ? `Object.defineProperty(process, 'platform', { value: '${platform}' });` : ''}
    const { dlopen } = process;
    process.dlopen = (module, file) => {
      dlopen(module, file);
      const { create, globals } = module.exports;
      if (file.endsWith('dawn.node')) module.exports = { globals, create: (flags) => create((globalThis.given = flags)) };
    };`;
  fs.writeFileSync(path.join(cwd, 'spy.js'), spy);
  const script = `
    const { create, globals } = require(${JSON.stringify(DAWN)});
    const { finish } = globals.GPUCommandEncoder.prototype;
    create(${JSON.stringify(flags)});
    console.log(JSON.stringify({ given: given.join(' '), wrapped: finish !== globals.GPUCommandEncoder.prototype.finish }));`;
  const command = [
    'sh',
    '-c',
    'NODE_OPTIONS="-r ./spy.js $NODE_OPTIONS" exec "$0" -e "$1"',
    process.execPath,
    script,
  ];
  return JSON.parse((await traceRun(command, { cwd, env: swiftShader() })).stdout);
}

test("only a Dawn on Vulkan gets the toggles for names and the layer's wrappers", async () => {
  const forLayer = { given: expect.stringContaining('disable_symbol_renaming'), wrapped: true };
  const forQueries = { given: expect.not.stringContaining('enable-dawn-features'), wrapped: false };
  expect(
    await Promise.all([
      createUnderRun([]),
      createUnderRun(['backend=null']),
      createUnderRun([], 'darwin'),
      createUnderRun([], 'win32'),
    ]),
  ).toEqual([forLayer, forQueries, forQueries, forQueries]);
});

test('webgpuFlags is empty where Dawn does not use Vulkan, unless the flags choose it', async () => {
  const script = `
    Object.defineProperty(process, 'platform', { value: 'darwin' });
    const { webgpuFlags, withWebgpuFlags } = require('.');
    console.log(JSON.stringify([webgpuFlags, withWebgpuFlags([]), withWebgpuFlags(['backend=vulkan']).length]));`;
  expect(JSON.parse((await runNode(['-e', script])).stdout)).toEqual([[], [], 2]);
});

test('a wrapper beneath the tracer can copy and change the descriptors that it is given', async () => {
  const seen = await runWebGpu(async ({ open, gpu }) => {
    const prototype = Object.getPrototypeOf(await Object.getPrototypeOf(gpu).requestAdapter.call(gpu));
    const { requestDevice } = prototype;
    let copy;
    prototype.requestDevice = function (descriptor) {
      descriptor.label = 'changed';
      return requestDevice.call(this, (copy = { ...descriptor }));
    };
    const { device } = await open({}, { label: 'given', requiredLimits: { maxBufferSize: 2 ** 29 } });
    return [copy, device.limits.maxBufferSize];
  });
  const copy = {
    label: 'changed',
    requiredLimits: { maxBufferSize: 2 ** 29 },
    requiredFeatures: ['timestamp-query'],
  };
  expect(seen).toEqual([copy, 2 ** 29]);
});

test('queries leave no promise pending, so the event loop rests while the GPU works', async () => {
  const resources = await runWebGpu(async ({ open }) => {
    const { run, kernel, tracer } = await open();
    const pipeline = kernel('work', { rounds: 50_000_000 });
    // The package polls for a while after the promises of the start.
    do await new Promise((done) => setTimeout(done, 5));
    while (process.getActiveResourcesInfo().includes('Immediate'));
    run(pipeline);
    const { pending } = tracer.stats();
    const active = process.getActiveResourcesInfo();
    await tracer.close();
    return { pending, active: active.filter((name) => name === 'Immediate') };
  });
  expect(resources).toEqual({ pending: 2, active: [] });
});

test('queue.submit() refuses a Set, as it does untraced', async () => {
  const program = async ({ open, openDevice, gpu, failure }) => {
    const devices = [(await openDevice(gpu)).device, (await open()).device];
    return Promise.all(devices.map(({ queue }) => failure(() => queue.submit(new Set()))));
  };
  expect(await runWebGpu(program)).toEqual(['TypeError', 'TypeError']);
});

test('a request to map a buffer can be taken back, whatever the tracer reads meanwhile', async () => {
  const outcomes = await runWebGpu(async ({ open, failure }) => {
    const { run, kernel, device, tracer } = await open();
    const pipeline = kernel('work');
    const outcome = (takeBack) => {
      const buffer = device.createBuffer({ size: 4, usage: 0x9 });
      const mapping = failure(() => buffer.mapAsync(1));
      for (const endMs = performance.now() + 100; performance.now() < endMs;) run(pipeline);
      tracer.collect();
      takeBack(buffer);
      return mapping;
    };
    return [await outcome((buffer) => buffer.unmap()), await outcome((buffer) => buffer.destroy())];
  });
  expect(outcomes).not.toContain(null);
});
