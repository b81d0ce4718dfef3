const { swiftShader } = require('../../../support/drivers');
const { runWebGpu } = require('../../../support/webgpu-queries/run');
const { webgpuQueriesSuite } = require('../../../support/webgpu-queries/suite');

webgpuQueriesSuite(() => ({ env: swiftShader() }));

test('a pipeline is named by its label, its entry function, its module or a hash', async () => {
  const zones = await runWebGpu(async ({ open }) => {
    const { tracer, kernel, run, device, layout } = await open();
    const renamed = kernel('before');
    const module = device.createShaderModule({
      code: '@compute @workgroup_size(1) fn one() {} @compute @workgroup_size(1) fn two() {}',
    });
    const promised = await device.createComputePipelineAsync({
      layout,
      compute: { module, entryPoint: 'two' },
    });
    run(
      renamed,
      kernel('', { entry: 'entry' }),
      kernel('', { moduleLabel: 'module' }),
      kernel(''),
      kernel('', { rounds: 1 }),
      promised,
    );
    renamed.label = 'after';
    run(renamed);
    return [...(await tracer.close())].filter(({ kind }) => kind === 'dispatch');
  });
  const hash = expect.stringMatching(/^shader_[0-9a-f]{8}$/);
  expect(zones.map(({ name }) => name)).toEqual(['before', 'entry', 'module', hash, hash, 'two', 'after']);
  expect(zones[1]).toMatchObject({ entryPoint: 'entry', groups: [2, 1, 1] });
  expect(zones.map(({ kernel }) => kernel === zones[0].kernel)).toEqual([
    true,
    false,
    true,
    true,
    false,
    false,
    true,
  ]);
});

test('immediate data is set again in each part of a pass', async () => {
  const program = async ({ open }) => {
    const { tracer, device, submit, data, read, errorOf } = await open(
      {},
      { requiredLimits: { maxImmediateSize: 16 } },
    );
    const code = `requires immediate_address_space;
      var<immediate> given: vec2u;
      @group(0) @binding(0) var<storage, read_write> data: array<u32>;
      @compute @workgroup_size(1) fn main() { data[given.x] = given.y; }`;
    const pipeline = device.createComputePipeline({
      layout: 'auto',
      compute: { module: device.createShaderModule({ code }) },
    });
    const fill = (encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(
        0,
        device.createBindGroup({
          layout: pipeline.getBindGroupLayout(0),
          entries: [{ binding: 0, resource: { buffer: data } }],
        }),
      );
      const values = Uint32Array.of(99, 0, 7);
      pass.setImmediates(0, values, 1, 2);
      for (let index = 1; index <= 3; index++) {
        pass.dispatchWorkgroups(1);
        pass.setImmediates(0, values.fill(index), 0, 1);
      }
      pass.end();
    };
    const error = await errorOf(() => submit(fill));
    return { error, data: (await read()).slice(0, 4), zones: (await tracer.close()).length };
  };
  const flags = ['enable-dawn-features=allow_unsafe_apis'];
  expect(await runWebGpu(program, { flags })).toEqual({ error: null, data: [7, 7, 7, 0], zones: 4 });
});

test('when the queries run out, the rest is counted, and dropped encoders give theirs back', async () => {
  const { first, later, error } = await runWebGpu(async ({ open }) => {
    const { tracer, kernel, run, encode, pass, dispatch, errorOf } = await open();
    const pipeline = kernel('work', { rounds: 1 });
    const counts = async () => {
      const batch = await tracer.flush();
      return {
        timed: [...batch].filter(({ kind }) => kind === 'dispatch').length,
        dropped: batch.dropped,
        warnings: batch.warnings,
      };
    };
    // These hold all but 32 of the 8,192 pairs of queries.
    const fill = (encoder) => pass(encoder, (compute) => dispatch(compute, ...Array(16).fill(pipeline)));
    const held = Array.from({ length: 510 }, () => encode(fill));
    const error = await errorOf(() => run(...Array(50).fill(pipeline)));
    const first = await counts();
    held.length = 0;
    let later;
    do {
      globalThis.gc();
      await new Promise((done) => setTimeout(done, 20));
      run(...Array(50).fill(pipeline));
      later = await counts();
    } while (later.dropped > 0);
    return { first, later, error };
  });
  expect(error).toBeNull();
  // The submit has no time either, because its end is unknown.
  expect(first).toMatchObject({
    dropped: 51 - first.timed,
    warnings: [expect.stringContaining('Submit sooner')],
  });
  expect(first.timed).toBeGreaterThanOrEqual(16);
  expect(first.timed).toBeLessThanOrEqual(32);
  expect(later.timed).toBe(50);
});

test('two thousand submits in one turn of the event loop are all timed, unless maxPendingZones is lower', async () => {
  const [all, limited] = await runWebGpu(async ({ open }) => {
    const burst = async (options) => {
      const { tracer, kernel, run } = await open(options);
      const pipeline = kernel('work', { rounds: 1 });
      for (let i = 0; i < 2000; i++) run(pipeline);
      await tracer.close();
      return tracer.stats();
    };
    return [await burst({}), await burst({ maxPendingZones: 100 })];
  });
  expect(all).toMatchObject({ delivered: 4000, dropped: 0, invalid: 0 });
  expect(limited.delivered + limited.dropped).toBe(4000);
  expect(limited.warnings).toEqual([expect.stringContaining('maxPendingZones')]);
});
