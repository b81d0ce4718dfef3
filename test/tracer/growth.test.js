// Many frames, tracers, devices and windows. These check counts and sizes; `npm run bench:growth` measures the time.
const fs = require('node:fs');
const path = require('node:path');
const { manyProcesses, nestedWindows } = require('../support/outputs/crowded');
const { writeReport } = require('../support/outputs/report');
const { writeTrace } = require('../support/outputs/trace-writer');
const { temporaryDirectory } = require('../support/process');
const { runProgram } = require('../support/program');
const { readZones } = require('../support/trace');

const directory = temporaryDirectory();
const driver = { keepRuns: false };

test('frames that each schedule the next from inside their zone do not pile up', async () => {
  const { count, growth } = await runProgram(
    async ({ open, memory }) => {
      const { gpu, tracer, queue } = open({ maxRetainedZones: 10 });
      const buffer = gpu.record((commands) => commands.dispatch(10));
      let count = 0;
      tracer.subscribe((batch) => (count += batch.length));
      const heap = async () => (await tracer.flush(), await memory(), process.memoryUsage().heapUsed);
      const heaps = [];
      await new Promise((done) => {
        async function frame(index) {
          if (index % 10_000 === 0) heaps.push(await heap());
          if (index === 20_000) return done();
          void tracer.zone('frame', async () => {
            queue.submit([buffer]).wait();
            setImmediate(frame, index + 1);
            await new Promise(setImmediate);
          });
        }
        void frame(0);
      });
      return { count, growth: heaps[2] - heaps[1] };
    },
    { driver },
  );
  expect(count).toBe(20_000);
  expect(growth).toBeLessThan(500e3);
});

test('400 tracers share one async context, which is turned off when they have been dropped', async () => {
  const result = await runProgram(
    async ({ product, require, memory }) => {
      const { prototype } = require('node:async_hooks').AsyncLocalStorage;
      const { run, disable } = prototype;
      const [used, on] = [new Set(), new Set()];
      prototype.run = function (...args) {
        used.add(this);
        on.add(this);
        return run.apply(this, args);
      };
      prototype.disable = function () {
        on.delete(this);
        disable.call(this);
      };
      const abandon = () => product.createGpuTracer().zone('once', () => {});
      for (let i = 0; i < 400; i++) abandon();
      const before = on.size;
      for (let i = 0; i < 3; i++) await memory();
      return { used: used.size, before, after: on.size };
    },
    { nodeFlags: ['--no-warnings'] },
  );
  expect(result).toEqual({ used: 1, before: 1, after: 0 });
});

test('the 1,600th device adds no more to a trace than the first ones', async () => {
  const { sizes, delivered } = await runProgram(
    async ({ product, Device, Instance, directory, require }) => {
      const output = `${directory}/devices.gputrace`;
      const tracer = product.createGpuTracer({ output, detail: 'submit' });
      const [instance, sizes] = [new Instance(), []];
      for (let i = 1; i <= 1600; i++) {
        const gpu = new Device({ instance, queuesPerFamily: 1 });
        gpu.run((commands) => commands.dispatch(10));
        gpu.destroy();
        if (i % 200 === 0) sizes.push(require('node:fs').statSync(output).size);
      }
      await tracer.close();
      return { sizes, delivered: tracer.stats().delivered };
    },
    { driver, timeoutMs: 170_000 },
  );
  expect(delivered).toBe(1600);
  expect(sizes.at(-1) - sizes.at(-2)).toBeLessThan(1.2 * sizes[0]);
});

test('a busy device does not crowd the clock of a quiet one out of the later parts of a trace', async () => {
  const { bytes, run } = await runProgram(async ({ open, Device, directory, require, sleep, sim }) => {
    const output = `${directory}/two.gputrace`;
    const { gpu: quiet, tracer, finish } = open({ output, detail: 'dispatch' });
    quiet.run((commands) => commands.dispatch(1, 1, 'early'));
    const others = Array.from({ length: 20 }, () => new Device());
    for (let round = 0; round < 20; round++) {
      for (const gpu of others) gpu.run((commands) => commands.dispatch(1));
      await tracer.flush().then(() => sleep(10));
    }
    quiet.run((commands) => commands.dispatch(500, 1, 'late'));
    const run = sim.takeRuns().at(-1);
    for (const gpu of others) gpu.destroy();
    await finish();
    return { bytes: require('node:fs').readFileSync(output), run };
  });
  const file = path.join(directory, 'tail.gputrace');
  fs.writeFileSync(file, bytes.subarray(bytes.indexOf('GPUTRACE', 4096)));
  const { zones } = await readZones(file);
  expect(zones.map(({ name }) => name)).not.toContain('early');
  const late = zones.find(({ name }) => name === 'late');
  expect(late.durationNs).toBe(500);
  expect(Math.abs(Number(late.startNs - run.startNs))).toBeLessThan(50_000);
});

describe('windows that are all open at once', () => {
  const openMany = (count, submits) =>
    runProgram(
      async ({ open, atOnce }, { count, submits }) => {
        const { gpu, tracer, queue, finish } = open();
        const windows = [];
        atOnce(() => {
          for (let i = 0; i < count; i++) {
            windows.push(tracer.beginZone('request'));
            if (i >= count - submits) queue.submit([gpu.record((commands) => commands.dispatch(10))]);
          }
        });
        for (const window of windows) tracer.endZone(window);
        const { zones, stats } = await finish();
        return { times: zones.map(({ busyNs }) => busyNs).sort((a, b) => a - b), stats };
      },
      { args: { count, submits }, driver, nodeFlags: ['--no-warnings'] },
    );

  test('10,000 each hold the work that was submitted after they began', async () => {
    const { times, stats } = await openMany(10_000, 10_000);
    expect(times).toEqual(Array.from({ length: 10_000 }, (_, i) => 10 * (i + 1)));
    expect(stats).toMatchObject({ dropped: 0, warnings: [] });
  });

  test('past 65,536 the oldest are counted, and a warning names the limit', async () => {
    const { times, stats } = await openMany(66_000, 1);
    expect([times.length, stats.dropped]).toEqual([65_536, 66_000 - 65_536]);
    expect(stats.warnings).toEqual([expect.stringContaining('More than 65536 zones were open at once')]);
  });

  test('those that are never ended do not keep later ones from being timed', async () => {
    const times = await runProgram(
      async ({ open }) => {
        const { gpu, tracer } = open();
        for (let i = 0; i < 70_000; i++) tracer.beginZone('leaked');
        for (const ns of [1, 2, 3]) tracer.zone('step', () => gpu.run((commands) => commands.dispatch(ns)));
        return [...(await tracer.flush())].map(({ busyNs }) => busyNs);
      },
      { nodeFlags: ['--no-warnings'] },
    );
    expect(times).toEqual([1, 2, 3]);
  });
});

test.each([
  ['processes', 20_000, manyProcesses],
  ['nested windows', 2000, nestedWindows],
])('the HTML report grows no faster than its %s, up to %i', async (name, count, fill) => {
  const size = async (count) => {
    const trace = writeTrace(path.join(directory, `${name} ${count}`), (addProcess) =>
      fill(addProcess, count),
    );
    return fs.statSync(await writeReport(trace)).size;
  };
  const [none, tenth, all] = [await size(1), await size(count / 10), await size(count)];
  expect(all).toBeGreaterThan(tenth);
  expect(all - none).toBeLessThan(12 * (tenth - none));
});
