// The option `keep`, and save().
const fs = require('node:fs');
const path = require('node:path');
const { createGpuTracer, openTrace } = require('../..');
const { swiftShader } = require('../support/drivers');
const { runNode, temporaryDirectory } = require('../support/process');
const { WAYS, runProgram } = require('../support/program');
const { MAIN, programVariable } = require('../support/webgpu-queries/run');

const directory = temporaryDirectory();

async function contentsOf(bytes) {
  const trace = await openTrace(bytes);
  const zones = [];
  for await (const zone of trace.rows('zones')) zones.push(zone);
  const report = await trace.report();
  return { zones, report, snapshot: report.findings.find(({ type }) => type === 'snapshot') };
}

const numbersOf = (zones) =>
  zones.flatMap(({ name }) => /^work (\d+)$/.exec(name)?.slice(1).map(Number) ?? []);
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);

describe.each(WAYS)('through %s', (way) => {
  test('all that fits is saved with its true times, again and again, and after close()', async () => {
    const { saves, zones } = await runProgram(
      async ({ open }) => {
        const { gpu, tracer, finish } = open({ keep: true });
        const saves = [];
        for (const ns of [100, 200]) {
          tracer.zone('request', () => gpu.run((commands) => commands.timed('blur', ns)));
          saves.push(await tracer.save());
        }
        const { zones } = await finish();
        return { saves: [...saves, await tracer.save()], zones };
      },
      { way },
    );
    const [first, second, last] = await Promise.all(saves.map(contentsOf));
    const outline = (list) => list.map(({ name, startNs, durationNs }) => [name, startNs, durationNs]);
    expect(outline(first.zones)).toEqual(outline(zones.slice(0, 2)));
    expect(outline(second.zones)).toEqual(outline(zones));
    expect(outline(last.zones)).toEqual(outline(zones));
    for (const { report } of [first, second, last])
      expect(report).toMatchObject({ complete: true, dropped: 0, warnings: [] });
    expect([second.snapshot?.lacksStart, last.snapshot]).toEqual([false, undefined]);
  });

  test('past the limit on bytes it has the newest, with their names and frames, and no more bytes', async () => {
    const saved = await runProgram(
      async ({ open }) => {
        const { gpu, tracer, finish } = open({ keep: { bytes: 40_000 } });
        for (let i = 1; i <= 3000; i++) {
          tracer.zone('request', () => gpu.run((commands) => commands.timed(`work ${i}`, 10 * i)));
          tracer.frame();
        }
        return (await finish({ saved: await tracer.save() })).saved;
      },
      { way },
    );
    const { zones, report, snapshot } = await contentsOf(saved);
    const numbers = numbersOf(zones);
    expect(saved.length).toBeLessThanOrEqual(40_000);
    expect(numbers.length).toBeGreaterThan(50);
    expect(numbers).toEqual(range(numbers[0], 3000));
    expect(zones.findLast(({ name }) => name === 'work 3000')).toMatchObject({
      durationNs: 30_000,
      frame: 2999,
    });
    expect(report).toMatchObject({ complete: true, dropped: 0, warnings: [] });
    expect(snapshot.lacksStart).toBe(true);
  });
});

test('past the limit on seconds it has the newest, even if the thread never yielded, and says if that is nothing', async () => {
  const [busy, idle] = await runProgram(
    async ({ open, require }) => {
      const { skipTime } = require('./simulated/driver');
      const { gpu, tracer, finish } = open({ keep: { seconds: 350 } });
      for (let i = 1; i <= 10; i++) {
        skipTime(100_000);
        gpu.run((commands) => commands.timed(`work ${i}`, 10));
        // This notes when the work finished.
        tracer.stats();
      }
      const busy = await tracer.save();
      skipTime(400_000);
      return (await finish({ saves: [busy, await tracer.save()] })).saves;
    },
    { simulatedClock: true },
  );
  expect(numbersOf((await contentsOf(busy)).zones)).toEqual([7, 8, 9, 10]);
  expect((await contentsOf(idle)).report.warnings).toContainEqual(
    expect.stringMatching(/in the last 350 s.*keep\.seconds/),
  );
});

test('a zone that is open is left out without blame, and work goes on during the save', async () => {
  const { saved, turns, stats } = await runProgram(async ({ open }) => {
    const { gpu, tracer, queue, finish } = open({ keep: true, detail: 'dispatch' });
    const buffer = gpu.record((commands) => Array.from({ length: 2000 }, () => commands.dispatch(1)));
    for (let i = 0; i < 200; i++) queue.submit([buffer]).wait();
    const zone = tracer.beginZone('hanging');
    let [turns, saved] = [0];
    const saving = tracer.save().then((bytes) => (saved = bytes));
    for (; !saved; turns++)
      await new Promise(setImmediate).then(() => gpu.run((commands) => commands.dispatch(1)));
    await saving;
    tracer.endZone(zone);
    const { stats } = await finish();
    return { saved, turns, stats };
  });
  const report = await (await openTrace(saved)).report();
  expect(turns).toBeGreaterThan(3);
  expect(stats.warnings).toEqual([]);
  expect(report).toMatchObject({ complete: true, dropped: 0, warnings: [] });
  expect(report.zones.find(({ kind }) => kind === 'dispatch').count).toBeGreaterThanOrEqual(400_000);
  expect(report.findings.at(-1)).toMatchObject({ type: 'snapshot', crossingZones: 1 });
});

test('snapshots of one process that overlap count each zone once, in either order', async () => {
  const saves = await runProgram(async ({ open }) => {
    const { gpu, tracer, finish } = open({ keep: { bytes: 30_000 }, detail: 'dispatch' });
    const saves = [];
    for (let i = 1; i <= 600; i++) {
      tracer.zone(`work ${i}`, () => gpu.run((commands) => commands.dispatch(10)));
      if (i > 500 && i % 25 === 0) saves.push(await tracer.save());
    }
    return (await finish({ saves })).saves;
  });
  for (const list of [saves, saves.toReversed()]) {
    const { zones, report } = await contentsOf(list);
    const numbers = numbersOf(zones).sort((a, b) => a - b);
    expect(numbers).toEqual(range(numbers[0], 600));
    const submits = zones.filter(({ kind }) => kind === 'submit').length;
    expect(Math.abs(report.cost.timestamps / submits - 2)).toBeLessThan(1.1);
    expect(report.findings.filter(({ type }) => type === 'snapshot')).toHaveLength(1);
  }
});

test('a zone that is open in one snapshot counts from the next, and the whole trace repeats nothing', async () => {
  const output = path.join(directory, 'live.gputrace');
  const { saves, refusal } = await runProgram(
    async ({ open, failure }, output) => {
      const { gpu, tracer, finish } = open({ keep: true, output });
      const work = (ns) => gpu.run((commands) => commands.dispatch(ns));
      const saves = [];
      tracer.zone('request', () => work(10));
      const long = tracer.beginZone('request');
      work(1e9);
      tracer.zone('request', () => work(10));
      saves.push(await tracer.save());
      work(1e9);
      tracer.endZone(long);
      saves.push(await tracer.save());
      return finish({ saves, refusal: await failure(() => tracer.save({ output })) });
    },
    { args: output },
  );
  expect(refusal).toBe('ERR_OUTPUT');
  for (const list of [saves, saves.toReversed(), [output, ...saves]]) {
    const { zones } = await contentsOf(list);
    expect(zones.filter(({ name }) => name === 'request')).toHaveLength(3);
    const { findings } = await (await openTrace(list)).report({ zone: 'request', slowest: true });
    const slow = findings.find(({ type }) => type === 'slowZone');
    expect([slow.of, Math.round(slow.ownNs / 1e9)]).toEqual([3, 2]);
  }
});

test('a save says why it is empty, hides the paths, and leaves the loss of a device for flush() to tell', async () => {
  const output = path.join(directory, 'saved.gputrace');
  const { empty, codes } = await runProgram(
    async ({ product, Device, sim, failure }, output) => {
      const tracer = product.createGpuTracer({ keep: true });
      const empty = await tracer.save();
      const gpu = new Device();
      tracer.zone('request', () => gpu.run((commands) => commands.dispatch(10)), {
        source: { file: `${process.cwd()}/app.js`, line: 1 },
      });
      await tracer.flush();
      sim.set({ hold: true });
      gpu.queue().submit([gpu.record((commands) => commands.dispatch(10))]);
      const codes = [await failure(() => tracer.save({ timeoutMs: 10 }))];
      sim.set({ deviceLost: true });
      for (const action of [
        () => tracer.save({ output }),
        () => tracer.flush(),
        () => tracer.save({ output: `${output}/inside` }),
        () => tracer.save({ output: '/dev/stdout' }),
      ])
        codes.push(await failure(action));
      return { empty, codes };
    },
    { args: output },
  );
  expect(codes).toEqual(['ERR_TIMEOUT', 'none', 'ERR_DEVICE_LOST', 'ERR_OUTPUT', 'ERR_OUTPUT']);
  expect((await contentsOf(empty)).report.warnings).toEqual([expect.stringMatching(/^Nothing was traced/)]);
  const { zones, report } = await contentsOf(output);
  expect(zones.find(({ name }) => name === 'request').source.file).toBe('app.js');
  expect(report.warnings).toContainEqual(expect.stringMatching(/was lost/));
  expect(fs.readFileSync(output, 'latin1')).not.toContain(process.cwd());
});

test("WebGPU's queries are kept too", async () => {
  const output = path.join(directory, 'queries.gputrace');
  async function program({ gpu, openDevice, product }, output) {
    const tracer = product.createGpuTracer({ webgpu: gpu, keep: { bytes: 30_000 } });
    const { kernel, run, device } = await openDevice(gpu);
    const pipeline = kernel('blur');
    for (let i = 1; i <= 400; i++)
      await tracer.zone(`work ${i}`, () => (run(pipeline), device.queue.onSubmittedWorkDone()));
    await tracer.save({ output });
    await tracer.close();
  }
  const { status, stderr } = await runNode(MAIN, {
    env: { ...swiftShader(), ...programVariable(program, { args: output }) },
  });
  expect({ status, stderr }).toMatchObject({ status: 0 });
  const { zones, report } = await contentsOf(output);
  const numbers = numbersOf(zones);
  expect(numbers[0]).toBeGreaterThan(1);
  expect(numbers).toEqual(range(numbers[0], 400));
  expect(report.complete).toBe(true);
});

test.each([
  [{ keep: 30 }, /option keep is 30/],
  [{ keep: { second: 30 } }, /Did you mean "seconds"/],
  [{ keep: { seconds: 0 } }, /keep\.seconds is 0/],
  [{ keep: { bytes: '16MB' } }, /keep\.bytes is "16MB"/],
  [{ triggers: { zoneMs: '50ms' } }, /triggers\.zoneMs is "50ms"/],
  [{ triggers: { zoneMs: { request: -1 } } }, /triggers\.zoneMs\.request is -1/],
  [{ triggers: { maxFiles: 0 } }, /triggers\.maxFiles is 0/],
  [{ triggers: {}, keep: false }, /option keep is false/],
])('%j is refused', (options, message) => {
  expect(() => createGpuTracer({ ...options, enabled: false })).toThrow(message);
});

test('without keep there is nothing to save, and a disabled tracer saves nothing', async () => {
  expect(await runProgram(({ open, failure }) => failure(() => open().tracer.save()))).toBe(
    'ERR_UNSUPPORTED',
  );
  expect(await createGpuTracer({ enabled: false, keep: true }).save()).toHaveLength(0);
});
