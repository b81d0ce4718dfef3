// The rest of what createGpuTracer() promises.
const { WAYS, runProgram } = require('../support/program');

describe.each(WAYS)('through %s', (way) => {
  test('zone() returns what its work returns, and ends also when it throws or rejects', async () => {
    const { results, zones } = await runProgram(
      async ({ open, failure }) => {
        const { gpu, tracer, finish } = open();
        const work = (ns) => gpu.run((commands) => commands.dispatch(ns));
        const fail = (ns) => {
          work(ns);
          throw new Error('failed');
        };
        const results = [
          tracer.zone('sync', () => (work(1), 'a')),
          await tracer.zone('async', async () => (await null, work(2), 'b')),
          await failure(() => tracer.zone('throws', () => fail(3))),
          await failure(() => tracer.zone('rejects', async () => (await null, fail(4)))),
        ];
        return finish({ results });
      },
      { way },
    );
    expect(results).toEqual(['a', 'b', 'failed', 'failed']);
    expect(zones.map((zone) => zone.name)).toEqual(['sync', 'async', 'throws', 'rejects']);
    zones.forEach((zone, index) => expect(zone.busyNs).toBeGreaterThan(index));
  });

  test('a flush gives exactly the zones since the last, and concurrent ones settle in order', async () => {
    const { iterations, order } = await runProgram(
      async ({ open, sim }) => {
        const { gpu, tracer } = open();
        const submit = (index, ns) =>
          gpu.queue(0, index).submit([gpu.record((commands) => commands.timed('work', ns))]);
        const times = (batch) => [...batch].map((zone) => zone.durationNs).sort((a, b) => a - b);
        const iterations = [];
        for (let i = 1; i <= 50; i++) {
          submit(0, i);
          submit(1, 1000 * i);
          iterations.push(times(i % 2 ? await tracer.flush() : tracer.flushSync()));
        }
        const order = [];
        sim.set({ hold: true });
        submit(0, 7);
        const flushes = [0, 1, 2].map(async (i) => order.push([i, times(await tracer.flush())]));
        sim.set({ hold: false });
        await Promise.all(flushes);
        return { iterations, order };
      },
      { way },
    );
    expect(iterations).toEqual(Array.from({ length: 50 }, (_, i) => [i + 1, 1000 * (i + 1)]));
    expect(order).toEqual([
      [0, [7]],
      [1, []],
      [2, []],
    ]);
  });

  test('a flush behind another keeps its own timeout and signal', async () => {
    const { codes, first } = await runProgram(
      async ({ open, sim, failure }) => {
        const { gpu, tracer, queue, finish } = open();
        sim.set({ hold: true });
        queue.submit([gpu.record((commands) => commands.timed('held', 1))]);
        const patient = tracer.flush({ timeoutMs: 50_000 });
        const controller = new AbortController();
        setTimeout(() => controller.abort(), 10);
        // The work is let go only when both have settled.
        const codes = await Promise.all(
          [{ timeoutMs: 10 }, { signal: controller.signal }].map((options) =>
            failure(() => tracer.flush(options)),
          ),
        );
        sim.set({ hold: false });
        return finish({ codes, first: (await patient).length });
      },
      { way },
    );
    expect({ codes, first }).toEqual({ codes: ['ERR_TIMEOUT', 'ERR_ABORTED'], first: 1 });
  });

  test('closeSync() ends a flush that is still waiting', async () => {
    const { length, warnings } = await runProgram(
      async ({ open, sim }) => {
        const { gpu, tracer, queue } = open();
        sim.set({ hold: true });
        queue.submit([gpu.record((commands) => commands.timed('stuck', 10))]);
        const flushes = Promise.all([tracer.flush(), tracer.flush()]);
        tracer.closeSync({ timeoutMs: 1 });
        return { length: (await flushes)[0].length, warnings: tracer.stats().warnings };
      },
      { way },
    );
    expect(length).toBe(0);
    expect(warnings).toContainEqual(expect.stringContaining('still running'));
  });
});

test('a subscriber takes nothing from collect(), may call the tracer, and can stop', async () => {
  const { heard, zones } = await runProgram(async ({ open }) => {
    const { gpu, tracer, finish } = open();
    const heard = [];
    const stop = tracer.subscribe((batch) => heard.push([[...batch][0].name, tracer.stats().delivered]));
    gpu.run((commands) => commands.timed('first', 1));
    tracer.stats();
    stop();
    gpu.run((commands) => commands.timed('second', 2));
    return finish({ heard });
  });
  expect(heard).toEqual([['first', 1]]);
  expect(zones.map((zone) => zone.name)).toEqual(['first', 'second']);
});

test('two tracers at once each get the work and their own windows, and the finest detail wins', async () => {
  const { seen, warnings } = await runProgram(async ({ open, product }) => {
    const { gpu, tracer: coarse } = open({ detail: 'submit' });
    const fine = product.createGpuTracer({ detail: 'barrier' });
    const work = () => gpu.run((commands) => commands.dispatch(10));
    const names = async (tracer) => [...(await tracer.close())].map((zone) => zone.name);
    coarse.zone('mine', work);
    const warnings = [coarse.stats().warnings, fine.stats().warnings];
    const first = await names(fine);
    work();
    return { seen: [first, await names(coarse)], warnings };
  });
  expect(seen).toEqual([
    ['kernel', 'submit'],
    ['kernel', 'submit', 'mine', 'submit'],
  ]);
  expect(warnings).toEqual([[expect.stringMatching(/"submit".*"barrier".*finest detail applies/)], []]);
});

test('a zone survives JSON, and a batch sums itself up', async () => {
  const { json, summary } = await runProgram(async ({ open }) => {
    const { gpu, tracer } = open();
    gpu.run((commands) =>
      commands.zone('outer', () => commands.dispatch(5).timed('inner', 10).timed('inner', 30)),
    );
    const batch = await tracer.flush();
    return { json: JSON.stringify([...batch][0]), summary: batch.summary() };
  });
  const zone = JSON.parse(json);
  expect(zone).toMatchObject({
    name: 'inner',
    kind: 'zone',
    depth: 1,
    frame: 0,
    queue: 'graphics 0.0',
    shared: false,
  });
  expect(BigInt(zone.endNs) - BigInt(zone.startNs)).toBe(10n);
  expect(summary).toMatchObject([
    { name: 'outer', count: 1, totalNs: 45, selfNs: 5 },
    { name: 'inner', count: 2, totalNs: 40, selfNs: 40, meanNs: 20, medianNs: 20, minNs: 10, maxNs: 30 },
  ]);
});

test('Symbol.dispose and Symbol.asyncDispose close', async () => {
  const codes = await runProgram(async ({ product, failure }) => {
    const tracers = [product.createGpuTracer(), product.createGpuTracer()];
    tracers[0][Symbol.dispose]();
    await tracers[1][Symbol.asyncDispose]();
    return Promise.all(tracers.map((tracer) => failure(() => tracer.frame())));
  });
  expect(codes).toEqual(['ERR_CLOSED', 'ERR_CLOSED']);
});

test.each([
  [{ enabled: false }, {}],
  [{}, { GPU_TRACER_ENABLED: '0' }],
])('disabled by %j and %j, a tracer runs callbacks and loads nothing', async (args, env) => {
  const result = await runProgram(
    async ({ product }, options) => {
      const tracer = product.createGpuTracer(options);
      tracer.endZone(tracer.beginZone('a'));
      return {
        results: [tracer.zone('b', () => 1), tracer.submit(1n, [], () => 2), (await tracer.close()).length],
        loaded: process.report.getReport().sharedObjects.filter((file) => file.includes('gpu_tracer')),
        layers: process.env.VK_INSTANCE_LAYERS,
      };
    },
    { args, env },
  );
  expect(result).toEqual({ results: [1, 2, 0], loaded: [], layers: undefined });
});

test("zone() throws its work's error, even if the zone can no longer be ended", async () => {
  const messages = await runProgram(async ({ open, failure }) => {
    const { gpu, tracer } = open();
    const attempt = (wrap) => {
      const buffer = gpu.allocate().begin();
      const work = () => {
        buffer.end();
        throw new Error('failed');
      };
      return failure(() => tracer.zone('work', wrap(work), { commandBuffer: buffer.handle }));
    };
    return [await attempt((work) => work), await attempt((work) => async () => work())];
  });
  expect(messages).toEqual(['failed', 'failed']);
});
