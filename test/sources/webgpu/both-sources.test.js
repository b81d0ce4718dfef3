// What the layer and WebGPU's own queries must agree on: names, and whose work is whose.
const path = require('node:path');
const { openTrace } = require('../../..');
const { temporaryDirectory } = require('../../support/process');
const { runWebGpu } = require('../../support/webgpu-queries/run');

const directory = temporaryDirectory();

/** `start(options)` gives the program a tracer of the source under test, and a device. */
async function withSource(context, { usesQueries, program, args }) {
  async function start(options) {
    const layer = usesQueries ? undefined : context.product.createGpuTracer(options);
    const gpu = (globalThis.kept = await context.create());
    const tracer = layer ?? context.product.createGpuTracer({ webgpu: gpu, ...options });
    const kit = await context.openDevice(gpu);
    // Dawn clears a buffer at its first use.
    kit.run(kit.kernel('first'));
    await tracer.flush();
    return { tracer, ...kit, idle: () => kit.device.queue.onSubmittedWorkDone() };
  }
  return (0, eval)(`(${program})`)({ ...context, start }, args);
}

const named = (zones, kind) => zones.filter((zone) => zone.kind === kind).map(({ name }) => name);
const owners = (zones) =>
  zones.filter(({ kind }) => kind === 'dispatch').map(({ name, enclosing }) => `${name} in ${enclosing}`);
const find = (zones, name) => zones.find((zone) => zone.name === name);

describe.each([
  ['the layer', false],
  ['queries', true],
])('by %s', (_, usesQueries) => {
  const run = (program, args) =>
    runWebGpu(withSource, { args: { usesQueries, program: String(program), args } });

  test('each of some concurrent requests has its own uploads and work', async () => {
    const output = path.join(directory, `requests-${usesQueries}.gputrace`);
    await run(async ({ start }, output) => {
      const { tracer, device, submit, pass, dispatch, kernel, idle } = await start({ output });
      const [work, buffer] = [kernel('work'), device.createBuffer({ size: 4096, usage: 8 })];
      const serve = async (size) => {
        await idle();
        device.queue.writeBuffer(buffer, 0, new Uint8Array(1024 * size));
        submit((encoder) =>
          pass(encoder, (each) => dispatch(each, ...Array(size).fill(work)), { label: 'layer' }),
        );
        await idle();
      };
      await Promise.all([1, 2, 3].map((size) => tracer.zone('request', () => serve(size))));
      await tracer.close();
    }, output);
    const trace = await openTrace(output);
    const byZone = async (table, filter) =>
      (await trace.group(table, { by: ['zoneId', 'zone'], where: ({ name }) => name === filter })).sort(
        (a, b) => a.keys[0] - b.keys[0],
      );
    const ids = (await trace.group('zones', { by: ['id', 'kind'], where: ({ name }) => name === 'request' }))
      .map(({ keys }) => keys[0])
      .sort((a, b) => a - b);
    expect(ids).toHaveLength(3);
    expect(await byZone('hostSpans', 'writeBuffer')).toMatchObject(
      ids.map((id, i) => ({ keys: [id, 'request'], bytes: 1024 * (i + 1) })),
    );
    expect(await byZone('zones', 'work')).toMatchObject(
      ids.map((id, i) => ({ keys: [id, 'layer'], count: i + 1 })),
    );
  });

  test('a buffer that is mapped at its creation is uploaded once, when it is unmapped', async () => {
    const output = path.join(directory, `mapped-${usesQueries}.gputrace`);
    await run(async ({ start }, output) => {
      const { tracer, device } = await start({ output });
      const [MAP_READ, MAP_WRITE, STORAGE] = [1, 2, 128];
      const mapped = (size, usage) => device.createBuffer({ size, usage, mappedAtCreation: true });
      mapped(4, STORAGE).destroy();
      const [storage, staging] = [mapped(1024, STORAGE), mapped(2048, MAP_WRITE)];
      const result = device.createBuffer({ size: 8, usage: MAP_READ });
      for (const buffer of [storage, storage, staging]) buffer.unmap();
      await Promise.all([staging.mapAsync(MAP_WRITE, 0, 512), result.mapAsync(MAP_READ)]);
      for (const buffer of [staging, result]) buffer.unmap();
      await tracer.close();
    }, output);
    const uploads = [];
    const where = ({ direction, name }) => direction === 'upload' && name !== 'writeBuffer';
    for await (const { name, bytes } of (await openTrace(output)).rows('hostSpans', { where }))
      uploads.push(`${name} ${bytes}`);
    expect(uploads).toEqual(['unmap 1024', 'unmap 2048', 'mapAsync 512']);
  });

  test('the stack of a call begins in the program, however many wrappers lie in between', async () => {
    const output = path.join(directory, `stacks-${usesQueries}.gputrace`);
    await run(async ({ start }, output) => {
      const { tracer, run, kernel, idle } = await start({ output });
      run(kernel('work'));
      await idle();
      await tracer.close();
    }, output);
    const files = {};
    for await (const { name, stack } of (await openTrace(output)).rows('hostSpans'))
      if (stack) files[name] = stack[0].file;
    const inProgram = expect.not.stringMatching(/\bdist\b/);
    expect(Object.keys(files)).toEqual(expect.arrayContaining(['createShaderModule', 'onSubmittedWorkDone']));
    expect(Object.values(files)).toEqual(Object.values(files).map(() => inProgram));
  });

  test('a label that is set after its encoder or pass has begun counts, and one that both have counts once', async () => {
    const zones = await run(async ({ start }) => {
      const { tracer, submit, pass, dispatch, kernel, draw, triangle } = await start();
      const work = kernel('work');
      submit((encoder) => {
        encoder.label = 'late encoder';
        const late = encoder.beginComputePass();
        late.label = 'late pass';
        late.end();
      });
      submit((encoder) =>
        pass(encoder, (each) => ((each.label = 'late compute'), dispatch(each, work, work))),
      );
      submit(
        (encoder) => pass(encoder, (each) => dispatch(each, work), { label: 'computeGroup' }),
        'computeGroup',
      );
      submit((encoder) => {
        const beginRenderPass = (descriptor) =>
          Object.assign(encoder.beginRenderPass(descriptor), { label: 'late render' });
        encoder.label = 'frame';
        draw({ beginRenderPass }, triangle('triangle'));
      });
      return [...(await tracer.close())];
    });
    // Queries give no zone to a label without work.
    expect(named(zones, 'label').slice(-3)).toEqual(['late compute', 'computeGroup', 'frame']);
    expect(named(zones, 'renderPass')).toEqual(['late render']);
  });

  test('a render pass is named after the pipelines of its bundles', async () => {
    const zones = await run(async ({ start }) => {
      const { tracer, device, submit, triangle } = await start();
      const view = device.createTexture({ size: [8, 8], format: 'rgba8unorm', usage: 0x10 }).createView();
      for (const label of ['sky', 'sea']) {
        const bundle = device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm'] });
        bundle.setPipeline(triangle(label));
        bundle.draw(3);
        submit((encoder) => {
          const pass = encoder.beginRenderPass({
            colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
          });
          pass.executeBundles([bundle.finish()]);
          pass.end();
        });
      }
      return [...(await tracer.close())];
    });
    expect(named(zones, 'renderPass')).toEqual(['sky', 'sea']);
  });

  /** Three requests share one encoder, as they do in TensorFlow.js. `submitter` submits it. */
  async function sharedEncoder({ start, require }, submitter) {
    const sdk = require('../../otel/sdk.js').startSdk();
    const { tracer, device, pass, dispatch, kernel, idle } = await start();
    sdk.instrument(tracer);
    const encoder = device.createCommandEncoder();
    const submit = () => device.queue.submit([encoder.finish()]);
    let finish;
    const finished = new Promise((done) => (finish = done));
    const request = (name, rounds) =>
      tracer.zone(name, async () => {
        if (rounds) pass(encoder, (each) => dispatch(each, kernel(`${name}-kernel`, { rounds })));
        await null;
        if (name === submitter) submit();
        await finished;
      });
    const requests = [request('a', 50), request('b', 500_000), request('bystander', 0)];
    if (!submitter) submit();
    await null;
    await idle().then(finish);
    await Promise.all(requests);
    return { zones: [...(await tracer.close())], ...(await sdk.exported()) };
  }

  test.each(['a', 'b', ''])(
    'requests that share an encoder get their own work, if "%s" submits it',
    async (submitter) => {
      const { zones, spans, metrics } = await run(sharedEncoder, submitter);
      expect(owners(zones)).toEqual(['a-kernel in a', 'b-kernel in b']);
      const [a, b, bystander, whole] = ['a', 'b', 'bystander', 'submit'].map((name) => find(zones, name));
      expect([a.shared, b.shared, bystander.busyNs]).toEqual([false, false, 0]);
      expect(a.busyNs).toBeGreaterThanOrEqual(find(zones, 'a-kernel').busyNs);
      expect(b.busyNs).toBeGreaterThanOrEqual(find(zones, 'b-kernel').busyNs);
      expect(a.busyNs + b.busyNs).toBeLessThanOrEqual(whole.busyNs);

      const kernels = Object.fromEntries(
        spans.map(({ name, attributes }) => [name, attributes['gpu.kernels.name']]),
      );
      expect(kernels).toEqual({ a: ['a-kernel'], b: ['b-kernel'] });
      const seconds = (name) =>
        metrics['gpu.time'].find(({ attributes }) => attributes['gpu.zone.name'] === name).value;
      expect(seconds('a') * 1e9).toBeCloseTo(a.busyNs, 0);
      expect(seconds('b') * 1e9).toBeCloseTo(b.busyNs, 0);
    },
  );

  test("each range of a request's work has its span as parent, if that is submitted after its end", async () => {
    const spans = await run(async ({ start, require }) => {
      const sdk = require('../../otel/sdk.js').startSdk();
      const { tracer, device, pass, dispatch, kernel } = await start();
      sdk.instrument(tracer);
      const [encoder, work] = [device.createCommandEncoder(), kernel('work')];
      const takeTurns = async () => {
        for (let i = 0; i < 3; i++) await pass(encoder, (each) => dispatch(each, work));
      };
      await Promise.all(
        ['a', 'b'].map((name) => sdk.inSpan(`GET ${name}`, () => tracer.zone(name, takeTurns))),
      );
      device.queue.submit([encoder.finish()]);
      await tracer.close();
      return (await sdk.exported()).spans.map(({ name, parent }) => `${name} in ${parent}`);
    });
    expect(spans).toEqual(Array(3).fill(['a in GET a', 'b in GET b']).flat());
  });

  test('zones inside concurrent requests stay with their request, and an outer zone has both', async () => {
    const zones = await run(async ({ start }) => {
      const { tracer, run, kernel, idle } = await start();
      const request = (name) =>
        tracer.zone(name, async () => {
          const manual = tracer.beginZone(`${name} manual`);
          await (run(kernel(`${name}1`)), idle());
          tracer.endZone(manual);
          await tracer.zone(`${name} inner`, () => (run(kernel(`${name}2`)), idle()));
        });
      await tracer.zone('all', () => Promise.all([request('a'), request('b')]));
      return [...(await tracer.close())];
    });
    expect(owners(zones).sort()).toEqual([
      'a1 in a manual',
      'a2 in a inner',
      'b1 in b manual',
      'b2 in b inner',
    ]);
    const busyNs = (name) => find(zones, name).busyNs;
    expect(busyNs('a')).toBe(busyNs('a manual') + busyNs('a inner'));
    expect(busyNs('all')).toBe(busyNs('a') + busyNs('b'));
    expect(zones.filter(({ shared }) => shared)).toEqual([]);
  });

  test('work from outside every zone has no known owner, so it is shared, and summaries say so', async () => {
    const rows = await run(async ({ start }) => {
      const { tracer, run, kernel, idle } = await start();
      const requests = ['a', 'b'].map((name) =>
        tracer.zone(name, () => new Promise(setImmediate).then(idle)),
      );
      run(kernel('work'));
      await Promise.all(requests);
      const batch = await tracer.close();
      return [batch.summary(), batch.summary({ by: 'zone' })];
    });
    expect([find(rows[0], 'a').shared, find(rows[0], 'b').shared, rows[1].map(({ name }) => name)]).toEqual([
      1,
      1,
      ['(several zones)'],
    ]);
  });
});
