// `gpu-tracer`: its exports, and a tracer that works through the layer.
const fs = require('node:fs');
const path = require('node:path');
const { capture } = require('../support/outputs/tracy-viewer');
const { launch, runProgram } = require('../support/program');
const { nvidia } = require('../support/run/stand-ins');
const { freePort } = require('./support/ports');
const { Project } = require('./support/project');

const named = (zones, name) => zones.find((zone) => zone.name === name);

test('import and require give every export', async () => {
  const project = new Project();
  project.write(
    'main.mjs',
    `import { createRequire } from 'node:module';
    import { GpuTracerError, createGpuTracer, includeDir, readTrace, webgpuFlags } from 'gpu-tracer';
    import { compare, formatMeasurements, gpuTimed, measure, measureInterleaved } from 'gpu-tracer/bench';
    import { instrument } from 'gpu-tracer/otel';
    const require = createRequire(import.meta.url);
    const required = { ...require('gpu-tracer'), ...require('gpu-tracer/bench'), ...require('gpu-tracer/otel') };
    const imported = { GpuTracerError, createGpuTracer, includeDir, readTrace, webgpuFlags, instrument,
      compare, formatMeasurements, gpuTimed, measure, measureInterleaved };
    const differing = Object.keys(imported).filter((name) => imported[name] !== required[name]);
    const { name } = require('gpu-tracer/package.json');
    console.log(JSON.stringify({ differing, name, includeDir, webgpuFlags }));`,
  );
  const { stdout, stderr } = await project.startNode(['main.mjs']).done;
  expect(stderr).toBe('');
  const { includeDir, ...rest } = JSON.parse(stdout);
  expect(fs.existsSync(path.join(includeDir, 'gpu_tracer.h'))).toBe(true);
  expect(rest).toEqual({
    differing: [],
    name: 'gpu-tracer',
    webgpuFlags: expect.arrayContaining([
      expect.stringMatching(
        /^enable-dawn-features=.*disable_symbol_renaming.*use_user_defined_labels_in_backend/,
      ),
    ]),
  });
});

test('a zone, a batch, its summary and the stats have every field', async () => {
  const result = await runProgram(async ({ require, Device, sim, now }) => {
    const tracer = require('gpu-tracer').createGpuTracer();
    const gpu = new Device();
    tracer.frame();
    let id;
    const buffer = gpu.record((commands) => {
      const source = { file: 'blur.js', line: 12, function: 'blur' };
      id = tracer.beginZone('outer', { commandBuffer: commands.handle, source });
      commands.dispatch(1000, 2, 'blur').dispatch(2000, 2, 'blur').dispatch(6000, 2, 'blur');
      tracer.endZone(id);
    });
    const beforeNs = now();
    const returned = tracer.submit(
      gpu.queue().handle,
      [buffer.handle],
      () => (gpu.queue().submit([buffer]), 0),
    );
    const batch = await tracer.flush();
    const { length, dropped, evicted, complete, warnings } = batch;
    const [zones, stats] = [[...batch], tracer.stats()];
    const json = JSON.parse(JSON.stringify(zones));
    const counts = { length, dropped, evicted, complete, warnings };
    await tracer.close();
    const runs = sim.takeRuns();
    return {
      id,
      pid: process.pid,
      beforeNs,
      returned,
      zones,
      json,
      counts,
      summary: batch.summary(),
      stats,
      runs,
    };
  });
  const { id, pid, zones, stats, runs } = result;
  const [outer, blur] = [named(zones, 'outer'), named(zones, 'blur')];
  const common = { pid, queue: 'graphics 0.0', frame: 1, shared: false };
  expect(outer).toMatchObject({
    ...common,
    id,
    kind: 'zone',
    parentId: named(zones, 'submit').id,
    depth: 1,
    durationNs: 9000,
    busyNs: 9000,
    source: { file: 'blur.js', line: 12, function: 'blur' },
  });
  expect(blur).toMatchObject({ ...common, kind: 'dispatch', durationNs: 1000, groups: [1000, 2, 1] });
  expect(named(zones, 'submit')).toMatchObject({
    kind: 'submit',
    parentId: null,
    depth: 0,
    durationNs: 9000,
  });
  expect(outer.submitNs).toBeGreaterThanOrEqual(result.beforeNs);
  expect(outer.submitNs).toBeLessThanOrEqual(runs[0].startNs);
  expect(Math.abs(Number(outer.startNs - runs[0].startNs))).toBeLessThanOrEqual(stats.queues[0].clockErrorNs);
  expect(outer.endNs - outer.startNs).toBe(9000n);
  expect(named(result.json, 'outer')).toMatchObject({ startNs: `${outer.startNs}`, durationNs: 9000 });

  expect(result.returned).toBe(0);
  expect(result.counts).toEqual({
    length: zones.length,
    dropped: 0,
    evicted: 0,
    complete: true,
    warnings: [],
  });
  expect(named(result.summary, 'outer')).toMatchObject({ totalNs: 9000, selfNs: 0 });
  expect(named(result.summary, 'blur')).toMatchObject({
    kind: 'dispatch',
    count: 3,
    totalNs: 9000,
    selfNs: 9000,
    meanNs: 3000,
    medianNs: 2000,
    p95Ns: expect.closeTo(5600),
    minNs: 1000,
    maxNs: 6000,
  });
  expect(stats).toMatchObject({ delivered: zones.length, pending: 0, dropped: 0, invalid: 0, warnings: [] });
  expect(stats.queues[0]).toMatchObject({
    name: 'graphics 0.0',
    device: 'Simulated GPU',
    reset: 'host',
    clock: 'calibrated',
  });
});

test.each([
  ['zones', ['zone']],
  ['submit', ['submit', 'zone']],
  ['barrier', ['barrier', 'submit', 'zone']],
  ['dispatch', ['barrier', 'copy', 'dispatch', 'label', 'renderPass', 'submit', 'zone']],
  ['draw', ['barrier', 'copy', 'dispatch', 'draw', 'label', 'renderPass', 'submit', 'zone']],
])('the detail %s gives the kinds %j', async (detail, kinds) => {
  const found = await runProgram(
    async ({ require, Device }, detail) => {
      const tracer = require('gpu-tracer').createGpuTracer({ detail });
      const gpu = new Device();
      tracer.zone('all', () =>
        gpu.run((commands) => {
          commands.beginLabel('label').dispatch(100).endLabel().barrier().fill(200).barrier();
          commands.renderPass({ body: () => commands.draw(300) });
        }),
      );
      return [...(await tracer.close())].map((zone) => zone.kind);
    },
    { args: detail },
  );
  expect([...new Set(found)].sort()).toEqual(kinds);
});

test('windows time what is submitted in them, nest through zone(), and say when they are shared', async () => {
  const { zones, values } = await runProgram(async ({ require, Device, sleep, failure }) => {
    const tracer = require('gpu-tracer').createGpuTracer({ detail: 'zones' });
    const gpu = new Device();
    const work = (ns) => gpu.run((commands) => commands.dispatch(ns));
    const values = [
      await tracer.zone('outer', async () => {
        await sleep(1, work(100));
        return tracer.zone('inner', () => (work(200), 'returned'));
      }),
      await failure(() =>
        tracer.zone('throws', () => {
          work(300);
          throw new Error('thrown');
        }),
      ),
    ];
    const [first, second] = [tracer.beginZone('first'), tracer.beginZone('second')];
    work(400);
    tracer.endZone(first);
    tracer.endZone(second);
    tracer.zone('empty', () => {});
    return { zones: [...(await tracer.close())], values };
  });
  expect(values).toEqual(['returned', 'thrown']);
  const outer = named(zones, 'outer');
  expect(outer).toMatchObject({
    busyNs: 300,
    parentId: null,
    shared: false,
    source: { line: expect.any(Number) },
  });
  expect(outer.durationNs).toBeGreaterThan(outer.busyNs);
  expect(named(zones, 'inner')).toMatchObject({ busyNs: 200, parentId: outer.id, depth: 1 });
  expect(named(zones, 'throws')).toMatchObject({ busyNs: 300 });
  expect(named(zones, 'first')).toMatchObject({ busyNs: 400, shared: true });
  expect(named(zones, 'second')).toMatchObject({ busyNs: 400, shared: true, parentId: null });
  expect(named(zones, 'empty')).toMatchObject({ queue: null, busyNs: 0 });
});

test('every way to read zones and to close gives each zone once', async () => {
  const result = await runProgram(async ({ require, Device, failure }) => {
    const { createGpuTracer } = require('gpu-tracer');
    let tracer = createGpuTracer({ detail: 'submit' });
    const gpu = new Device();
    const times = (batch) => [...batch].map((zone) => zone.durationNs);
    const after = async (ns, read) => (gpu.run((commands) => commands.dispatch(ns)), times(await read()));

    const heard = [];
    const unsubscribe = tracer.subscribe((batch) => heard.push(...times(batch)));
    const { signal } = new AbortController();
    const read = [await after(1, () => tracer.collect())];
    read.push(await after(2, () => tracer.flush({ timeoutMs: 30_000, signal })));
    unsubscribe();
    read.push(await after(3, () => tracer.flushSync({ timeoutMs: 30_000 })));
    read.push(await after(4, () => tracer.close({ timeoutMs: 30_000 })), times(await tracer.close()));
    tracer = createGpuTracer({ detail: 'submit' });
    read.push(await after(5, () => tracer.closeSync({ timeoutMs: 30_000 })));

    const disposed = [];
    for (const dispose of [Symbol.dispose, Symbol.asyncDispose]) {
      tracer = createGpuTracer({ detail: 'submit' });
      await tracer[dispose]();
      disposed.push(await failure(() => tracer.collect()));
    }
    return { read, heard, disposed };
  });
  expect(result).toEqual({
    read: [[1], [2], [3], [4], [], [5]],
    heard: [1, 2],
    disposed: ['ERR_CLOSED', 'ERR_CLOSED'],
  });
});

test('maxPendingZones drops, maxRetainedZones evicts, and impossible times are invalid', async () => {
  const result = await runProgram(async ({ require, Device, sim, sleep }) => {
    const emitted = [];
    process.on('warning', ({ name, message }) => emitted.push({ name, message }));
    const options = { detail: 'zones', maxPendingZones: 5, maxRetainedZones: 2 };
    const tracer = require('gpu-tracer').createGpuTracer(options);
    const gpu = new Device();
    const zone = (ns, tag) =>
      gpu.record((commands) =>
        tracer.zone('work', () => commands.dispatch(ns, tag), { commandBuffer: commands.handle }),
      );
    sim.set({ hold: true });
    for (let ns = 1; ns <= 8; ns++) gpu.queue().submit([zone(ns)]);
    const { pending } = tracer.stats();
    sim.set({ hold: false });
    const batch = await tracer.flush();
    sim.set({ garbage: [2, 1291647708930166n, 0] });
    gpu.queue().submit([zone(9, 2)]);
    await sleep(0, await tracer.close());
    const { dropped, evicted, warnings } = batch;
    const kept = [...batch].map((zone) => zone.durationNs);
    return { pending, kept, dropped, evicted, warnings, emitted, stats: tracer.stats() };
  });
  expect(result).toMatchObject({ pending: 5, kept: [4, 5], dropped: 3, evicted: 3 });
  expect(result.stats).toMatchObject({ delivered: 5, dropped: 3, invalid: 1 });
  expect(result.warnings).toEqual([expect.stringContaining('maxPendingZones')]);
  expect(result.stats.warnings).toContain(result.warnings[0]);
  expect(result.emitted).toContainEqual({ name: 'GpuTracerWarning', message: result.warnings[0] });
});

test.each([
  ['the option', { enabled: false }, {}],
  ['the variable', {}, { GPU_TRACER_ENABLED: '0' }],
])('a tracer that %s disables runs the callbacks and times nothing', async (_, args, env) => {
  const result = await runProgram(
    async ({ require, Device, sim }, options) => {
      const tracer = require('gpu-tracer').createGpuTracer(options);
      const gpu = new Device();
      const values = [
        tracer.zone('work', () => (gpu.run((commands) => commands.dispatch(10)), 'zone')),
        tracer.submit(gpu.queue().handle, [], () => 'submit'),
      ];
      tracer.endZone(tracer.beginZone('work'));
      tracer.frame();
      tracer.subscribe(() => {})();
      const batches = [tracer.collect(), tracer.flushSync(), await tracer.flush(), await tracer.close()];
      const [handle, stats, timestamps] = [tracer.nativeHandle(), tracer.stats(), sim.count('timestamps')];
      return { values, lengths: batches.map(({ length }) => length), handle, stats, timestamps };
    },
    { args, env },
  );
  expect(result).toMatchObject({
    values: ['zone', 'submit'],
    lengths: [0, 0, 0, 0],
    handle: null,
    stats: { delivered: 0, queues: [] },
    timestamps: 0,
  });
});

test('output and console get the zones, and readTrace gives them back, also from a file that is cut short', async () => {
  const { value, stderr } = await launch(async ({ require, Device, directory }) => {
    const fs = require('node:fs');
    const { createGpuTracer, readTrace } = require('gpu-tracer');
    const output = `${directory}/app.gputrace`;
    const tracer = createGpuTracer({ output, console: true });
    new Device().run((commands) => commands.dispatch(5000, 1, 'blur'));
    const live = [...(await tracer.close())];
    const read = async () => {
      const file = { zones: [] };
      for await (const batch of readTrace(output)) {
        file.zones.push(...batch);
        file.complete = batch.complete;
      }
      return file;
    };
    const whole = await read();
    fs.truncateSync(output, fs.statSync(output).size - 1);
    return { live, whole, cut: await read() };
  });
  expect(stderr).toMatch(/5\.00 µs +blur/);
  expect(named(value.live, 'blur')).toMatchObject({ durationNs: 5000 });
  expect(value.whole).toEqual({ zones: value.live, complete: true });
  expect(value.cut).toEqual({ zones: value.live, complete: false });
});

test.each([
  [
    true,
    ['utilization', 'memory', 'temperature', 'power', 'energy', 'clock', 'memoryClock', 'fan', 'throttling'],
  ],
  [
    ['power', 'fan'],
    ['power', 'fan'],
  ],
])('counters: %j samples them into the output', async (counters, names) => {
  const project = new Project();
  await runProgram(
    async ({ require, Device }, options) => {
      const tracer = require('gpu-tracer').createGpuTracer(options);
      new Device().run((commands) => commands.dispatch(10));
      await tracer.close();
    },
    { args: { counters, output: project.path('app.gputrace') }, env: nvidia({ percentFan: 40 }).env },
  );
  expect((await project.report('app.gputrace')).counters.map(({ name }) => name)).toEqual(names);
});

test.each([
  ['its fields', (port) => [{ port, host: '127.0.0.1', waitAtExit: true }, {}]],
  ["Tracy's variables", (port) => [true, { TRACY_PORT: `${port}`, TRACY_NO_EXIT: '1' }]],
])('the option tracy, set by %s, holds the exit until a viewer has the zones', async (_, settings) => {
  const [project, port] = [new Project(), await freePort()];
  const [tracy, env] = settings(port);
  project.write(
    'main.js',
    `require('gpu-tracer').createGpuTracer({ tracy: ${JSON.stringify(tracy)} });
    const { Device } = require(${JSON.stringify(require.resolve('../support/vulkan'))});
    new Device().run((commands) => commands.dispatch(5000, 1, 'blur'));`,
  );
  const { done, waitFor } = project.startNode(['main.js'], env);
  await waitFor(new RegExp(`Waiting.*127\\.0\\.0\\.1:${port}`));
  expect(named((await capture(port)).gpuZones, 'blur')).toMatchObject({ duration: 5000 });
  expect((await done).status).toBe(0);
});
