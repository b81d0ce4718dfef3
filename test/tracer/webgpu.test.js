// The tracer's methods and outputs, with the option `webgpu`.
const path = require('node:path');
const { createGpuTracer } = require('../..');
const { swiftShader } = require('../support/drivers');
const { runCli, runNode, temporaryDirectory } = require('../support/process');
const { readZones } = require('../support/trace');
const { MAIN, programVariable, runWebGpu } = require('../support/webgpu-queries/run');

const directory = temporaryDirectory();
const gpu = { requestAdapter() {} };

test.each([
  [{ webgpu: {} }, /Pass navigator\.gpu/],
  [{ webgpu: null }, /Pass navigator\.gpu/],
  [{ webgpu: gpu, counters: true }, /counters cannot be combined with webgpu/],
  [{ webgpu: gpu, vulkan: {} }, /vulkan cannot be combined with webgpu/],
  [{ webgpu: gpu, output: path.join(directory, 'no/such') }, /Cannot write the trace/],
])('%j is refused', (options, message) => {
  expect(() => createGpuTracer(options)).toThrow(message);
});

test('what WebGPU cannot do throws a coded error, and no native code is loaded', async () => {
  const { codes, message, zones, natives } = await runWebGpu(async ({ open, failure }) => {
    const { tracer, device, run, kernel } = await open();
    const calls = [
      () => tracer.flushSync(),
      () => tracer.closeSync(),
      () => tracer.nativeHandle(),
      () => tracer.discard(1n),
      () => tracer.beginZone('pass', { commandBuffer: device.createCommandEncoder() }),
      () => tracer.endZone(77),
    ];
    const codes = await Promise.all(calls.map(failure));
    const message = await (async () => tracer.flushSync())().catch((error) => error.message);
    run(kernel('work'));
    const natives = process.report.getReport().sharedObjects.filter((file) => file.includes('gpu_tracer'));
    return { codes, message, zones: (await tracer.close()).length, natives };
  });
  expect(codes).toEqual([...Array(5).fill('ERR_UNSUPPORTED'), 'ERR_UNKNOWN_ZONE']);
  expect(message).toContain('Use "await tracer.flush()"');
  expect({ zones, natives }).toEqual({ zones: 2, natives: [] });
});

test('subscribers, frames, stacks and nested zones work', async () => {
  const { zones, heard } = await runWebGpu(async ({ open }) => {
    const { tracer, run, kernel } = await open({ stacks: true });
    const pipeline = kernel('work');
    const heard = [];
    tracer.subscribe((batch) => heard.push(...[...batch].map(({ name }) => name)));
    await tracer.zone('outer', async () => {
      await null;
      tracer.zone('inner', () => run(pipeline));
    });
    tracer.frame();
    run(pipeline);
    while (heard.length < 6) await new Promise((done) => setTimeout(done, 5));
    return { zones: [...tracer.collect()], heard };
  });
  expect(zones.map(({ name, frame, depth }) => [name, frame, depth])).toEqual([
    ['work', 0, 3],
    ['submit', 0, 2],
    ['inner', 0, 1],
    ['outer', 0, 0],
    ['work', 1, 1],
    ['submit', 1, 0],
  ]);
  expect(heard).toEqual(zones.map(({ name }) => name));
  expect(zones[0].caller.file).toMatch(/kit\.mjs$/);
});

test('a flush can time out or be aborted, and work that runs when its device is destroyed is timed', async () => {
  const result = await runWebGpu(async ({ open, failure }) => {
    const { tracer, run, kernel, device, data } = await open();
    const pipeline = kernel('work');
    const prototype = Object.getPrototypeOf(data);
    const { mapAsync } = prototype;
    let release;
    prototype.mapAsync = function (mode) {
      return new Promise((done) => (release = () => done(mapAsync.call(this, mode))));
    };
    run(pipeline);
    const codes = [
      await failure(() => tracer.flush({ timeoutMs: 10 })),
      await failure(() => tracer.flush({ signal: AbortSignal.abort() })),
    ];
    const { pending } = tracer.stats();
    prototype.mapAsync = mapAsync;
    release();
    const kept = (await tracer.flush()).length;
    run(pipeline);
    device.destroy();
    return { codes, pending, kept, last: (await tracer.flush()).length };
  });
  expect(result).toEqual({ codes: ['ERR_TIMEOUT', 'ERR_ABORTED'], pending: 2, kept: 2, last: 2 });
});

test('a tracer sees only the devices of its GPU object, and says why it has none', async () => {
  const { own, other, late } = await runWebGpu(async ({ open, create, product, openDevice }) => {
    const [second, third] = (globalThis.kept = [await create(), await create()]);
    const other = product.createGpuTracer({ webgpu: second });
    const early = await openDevice(third);
    const late = product.createGpuTracer({ webgpu: third });
    const [first, kit] = [await open(), await openDevice(second)];
    [first, kit, early].forEach(({ run, kernel }, index) => run(kernel(`on ${index}`)));
    const names = async (tracer) => [...(await tracer.close())].map(({ name }) => name);
    return { own: await names(first.tracer), other: await names(other), late: (await late.close()).warnings };
  });
  expect([own, other]).toEqual([
    ['on 0', 'submit'],
    ['on 1', 'submit'],
  ]);
  expect(late).toEqual([expect.stringContaining('before the program calls requestAdapter()')]);
});

test('it works beside a tracer that uses the layer', async () => {
  const names = await runWebGpu(async ({ product, create, openDevice }) => {
    const layer = product.createGpuTracer();
    const gpu = (globalThis.kept = await create());
    const queries = product.createGpuTracer({ webgpu: gpu });
    const { run, kernel } = await openDevice(gpu);
    run(kernel('a'), kernel('b', { rounds: 1 }));
    const batches = [await queries.close(), await layer.close()];
    return batches.map((batch) => [...batch].map(({ name }) => name).filter((name) => name.length === 1));
  });
  expect(names).toEqual([
    ['a', 'b'],
    ['a', 'b'],
  ]);
});

test('after process.exit(), the file has all that has finished, with host spans, and the console has shown it', async () => {
  const output = path.join(directory, 'exit.gputrace');
  const program = async ({ open }, output) => {
    const { run, kernel, read, device, data } = await open({ output, console: true });
    device.queue.writeBuffer(data, 0, new Uint8Array(512));
    run(kernel('finished'));
    await read();
    run(kernel('never awaited'));
  };
  const { stderr } = await runNode(MAIN, {
    env: { ...swiftShader(), ...programVariable(program, { args: output }) },
  });
  const { zones, complete, dropped } = await readZones(output);
  // The copy is not timed.
  expect([zones.map(({ name }) => name), complete, dropped]).toEqual([
    ['finished', 'submit', 'never awaited', 'submit'],
    true,
    1,
  ]);
  expect(stderr).toMatch(/\bfinished\n|\bfinished +\(|s +finished/);
  const { traceEvents } = JSON.parse((await runCli(['report', '--format=chrome', output])).stdout);
  expect(traceEvents.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['writeBuffer', 'mapAsync', 'createComputePipeline']),
  );
  expect(traceEvents.filter(({ name, ph }) => name === 'mapAsync' && ph !== 'e')).toHaveLength(1);
});

test('measure() times an iteration that also copies', async () => {
  const measurement = await runWebGpu(async ({ open, require }) => {
    const { tracer, run, kernel, read } = await open();
    const pipeline = kernel('work', { rounds: 20_000 });
    return require('../../../dist/bench').measure(tracer, 'work', () => (run(pipeline, pipeline), read()), {
      maxTimeMs: 500,
    });
  });
  expect(measurement.medianNs).toBeGreaterThan(0);
  expect(measurement.warnings.join()).not.toMatch(/dropped|no GPU work|single dispatches/);
});
