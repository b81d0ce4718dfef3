// Tracers, devices, Workers and processes end in every order, and nothing crashes, hangs or is lost.
const path = require('node:path');
const { temporaryDirectory } = require('../support/process');
const { WAYS, assertClean, launch, runProgram } = require('../support/program');
const { readZones } = require('../support/trace');
const { durations } = require('../support/truth');

const directory = temporaryDirectory();
const TEN = Array.from({ length: 10 }, (_, i) => ['work', i + 1]);

describe.each(WAYS)('through %s', (way) => {
  test.each(['close', 'closeSync', 'a natural end', 'process.exit'])(
    'with no collect, the output is whole after %s',
    async (ending) => {
      const output = path.join(directory, `${way} ${ending}.gputrace`);
      const ended = await launch(
        async ({ open }, { output, ending }) => {
          const { gpu, tracer } = open({ output });
          gpu.run((commands) => {
            for (let ns = 1; ns <= 10; ns++) commands.timed('work', ns);
          });
          if (ending === 'process.exit') process.exit();
          if (ending === 'a natural end') return;
          await tracer[ending]();
          gpu.destroy();
        },
        { way, args: { output, ending }, driver: { exitHandler: 'device' } },
      );
      assertClean(ended);
      const { zones, complete } = await readZones(output);
      expect(durations(zones)).toEqual(TEN);
      expect(complete).toBe(true);
    },
  );

  test('process.exit() with work in flight never calls a driver that has exited', async () => {
    const output = path.join(directory, `${way} in flight.gputrace`);
    const ended = await launch(
      ({ open, sim }, output) => {
        const { gpu, queue } = open({ output });
        gpu.run((commands) => commands.timed('done', 10));
        sim.set({ hold: true });
        queue.submit([gpu.record((commands) => commands.timed('stuck', 20))]);
        process.exit();
      },
      { way, args: output, driver: { exitHandler: 'device' } },
    );
    assertClean(ended);
    const { zones, dropped, complete } = await readZones(output);
    expect({ zones: durations(zones), dropped, complete }).toEqual({
      zones: [['done', 10]],
      dropped: 1,
      complete: true,
    });
  });

  test('an idle tracer with a subscriber lets the process end', async () => {
    const ended = await launch(({ open }) => typeof open().tracer.subscribe(() => {}), { way });
    expect(ended).toMatchObject({ status: 0, value: 'function' });
  });

  test('the main thread and two Workers trace at once', async () => {
    const results = await runProgram(
      async (context) => {
        const program = async ({ open, sleep }, name) => {
          const { gpu, finish } = open();
          for (let i = 0; i < 20; i++)
            await sleep(
              1,
              gpu.run((commands) => commands.timed(name, name.length)),
            );
          const { zones } = await finish();
          return zones.filter((zone) => zone.name === name).map((zone) => zone.durationNs);
        };
        const main = program(context, 'main');
        return Promise.all([main, ...['a', 'bb'].map((name) => context.inWorker(program, name).result)]);
      },
      { way },
    );
    expect(results).toEqual([4, 1, 2].map((ns) => Array(20).fill(ns)));
  });

  test('a Worker is terminated with zones pending', async () => {
    const { zones } = await runProgram(
      async ({ open, sim, inWorker }) => {
        const { gpu, finish } = open();
        sim.set({ hold: true });
        const { worker, result } = inWorker(({ open }) => {
          const { gpu, tracer, queue } = open();
          tracer.beginZone('window');
          queue.submit([gpu.record((commands) => commands.timed('pending', 10))]);
          void tracer.flush();
          setInterval(() => {}, 1000);
        });
        await result;
        await worker.terminate();
        sim.set({ hold: false });
        gpu.run((commands) => commands.timed('after', 20));
        return finish();
      },
      { way },
    );
    expect(durations(zones)).toContainEqual(['after', 20]);
  });

  test('a Worker is terminated when the wait of its flush has ended, and it has not heard so', async () => {
    const { zones } = await runProgram(
      async ({ open, sim, inWorker, sleep }) => {
        const { gpu, finish } = open();
        for (const pauseMs of [50, 0, 1, 2, 5]) {
          sim.set({ hold: true });
          const { worker, result } = inWorker(({ open, require }) => {
            const { gpu, tracer, queue } = open();
            queue.submit([gpu.record((commands) => commands.timed('pending', 10))]);
            void tracer.flush();
            require('node:worker_threads').parentPort.postMessage('flushing');
            Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
          });
          await result;
          sim.set({ hold: false });
          await sleep(pauseMs);
          await worker.terminate();
        }
        gpu.run((commands) => commands.timed('after', 20));
        return finish();
      },
      { way },
    );
    expect(durations(zones)).toContainEqual(['after', 20]);
  });

  test('tracers that are dropped unclosed are collected, and leave no thread, descriptor, buffer or listener', async () => {
    const { before, whileOpen, after, timestamps } = await runProgram(
      async ({ open, product, sim, memory, require, way }) => {
        const { readdirSync, readFileSync } = require('node:fs');
        // The collector's thread is shared, and comes and goes with the devices. Each tracer has one that waits.
        const isWaitingThread = (id) => {
          try {
            return readFileSync(`/proc/self/task/${id}/comm`, 'utf8').startsWith('gpu-tracer wait');
          } catch {
            return false; // It has just ended.
          }
        };
        const references = [];
        const held = () => ({
          tracers: references.filter((reference) => reference.deref()).length,
          threads: readdirSync('/proc/self/task').filter(isWaitingThread).length,
          descriptors: readdirSync('/proc/self/fd').length,
          bufferMegabytes: Math.round(process.memoryUsage().arrayBuffers / 1e6),
          exitListeners: process.listenerCount('exit'),
          // With `vulkan`, only close() destroys the query pools, since the device may be gone by any later time.
          queries: way === 'layer' ? sim.count('liveQueries') : 0,
        });

        // A first tracer makes what all later ones share, such as the device's query pools.
        const { gpu } = open();
        gpu.run((commands) => commands.timed('work', 10));
        await gpu.tracer.close();
        gpu.tracer = null;
        await memory();
        const before = held();

        const useTracers = async () => {
          const options = way === 'layer' ? { detail: 'dispatch' } : { vulkan: gpu.handles };
          const tracers = Array.from({ length: 20 }, () => product.createGpuTracer(options));
          for (gpu.tracer of tracers) {
            references.push(new WeakRef(gpu.tracer));
            gpu.run((commands) => commands.timed('collected', 10));
            await gpu.tracer.flush();
            gpu.run((commands) => commands.timed('not collected', 10));
          }
          gpu.tracer = null;
          return held();
        };
        const whileOpen = await useTracers();

        // The exit listener goes at the next tick of the tracers' timers, which is up to a second away.
        const deadline = performance.now() + 20_000;
        do await memory();
        while (process.listenerCount('exit') > before.exitListeners && performance.now() < deadline);
        await memory();
        const after = held();

        const earlier = sim.count('timestamps');
        gpu.run((commands) => commands.dispatch(10));
        return { before, whileOpen, after, timestamps: sim.count('timestamps') - earlier };
      },
      { way },
    );
    expect(whileOpen.tracers).toBe(20);
    for (const key of ['threads', 'bufferMegabytes', 'exitListeners'])
      expect(whileOpen[key]).toBeGreaterThan(before[key]);
    expect(after).toEqual(before);
    expect(timestamps).toBe(0);
  });

  test('tracers follow one another on one device', async () => {
    const results = await runProgram(
      async ({ open, product, way }) => {
        const { gpu } = open();
        const results = [];
        for (let ns = 1; ns <= 3; ns++) {
          gpu.run((commands) => commands.timed('work', ns));
          results.push([...(await gpu.tracer.close())].map((zone) => zone.durationNs));
          gpu.tracer = product.createGpuTracer(
            way === 'layer' ? { detail: 'zones' } : { vulkan: gpu.handles },
          );
        }
        gpu.tracer.closeSync();
        gpu.tracer = null;
        gpu.destroy();
        return results;
      },
      { way },
    );
    expect(results).toEqual([[1], [2], [3]]);
  });
});

describe.each([true, false])('through the layer, host query reset %s', (hostQueryReset) => {
  test('a buffer recorded under a tracer is still valid after close, and under the next tracer', async () => {
    const { ran, zones } = await runProgram(
      async ({ open, sim, product }) => {
        const { gpu, tracer, queue } = open({ detail: 'dispatch' });
        const buffer = gpu.record((commands) => commands.timed('kept', 10).dispatch(20));
        queue.submit([buffer]).wait();
        await tracer.close();
        gpu.tracer = null;
        queue.submit([buffer]).wait();
        queue.submit([buffer]).wait();
        const next = product.createGpuTracer();
        queue.submit([buffer]).wait();
        const zones = [...(await next.close())];
        gpu.destroy();
        return { zones, ran: sim.takeRuns().map((run) => Number(run.endNs - run.startNs)) };
      },
      { driver: { hostQueryReset } },
    );
    expect(ran).toEqual([10, 20, 10, 20, 10, 20, 10, 20]);
    expect(durations(zones, 'dispatch')).toEqual([
      ['kernel', 10],
      ['kernel', 20],
    ]);
  });

  test('a device that is destroyed before any collect keeps its zones', async () => {
    const zones = await runProgram(
      async ({ open }) => {
        const { gpu, tracer } = open();
        gpu.run((commands) => commands.timed('work', 10));
        gpu.destroy();
        return [...(await tracer.close())];
      },
      { driver: { hostQueryReset } },
    );
    expect(durations(zones)).toEqual([['work', 10]]);
  });
});
