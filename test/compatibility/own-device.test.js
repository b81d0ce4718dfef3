// `createGpuTracer({ vulkan })`: a tracer for a device whose handles the program has.
const { runProgram } = require('../support/program');

test.each([
  [true, { reset: 'host', clock: 'calibrated' }],
  [false, { reset: 'command', clock: 'estimated' }],
])('with both features %s, zones take every option, and every form of handle', async (features, methods) => {
  const { zones, stats, results } = await runProgram(
    async ({ require, Device }, features) => {
      const koffi = require('koffi');
      const gpu = new Device({ hostQueryReset: features, calibratedTimestamps: features });
      const [queue, other] = gpu.queues;
      const lookUp = koffi.load('libvulkan.so.1').func('void *vkGetInstanceProcAddr(uint64_t, const char *)');
      const tracer = require('gpu-tracer').createGpuTracer({
        vulkan: {
          instance: gpu.instance.handle,
          physicalDevice: Number(gpu.instance.physical),
          device: BigUint64Array.of(gpu.handle),
          queues: [
            { queue: queue.handle, family: 0, name: 'main' },
            { queue: other.handle, family: 0 },
          ],
          // An External.
          getInstanceProcAddr: lookUp(gpu.instance.handle, 'vkGetInstanceProcAddr'),
          hostQueryReset: features,
          calibratedTimestamps: features,
        },
      });
      const submit = (buffers, result) =>
        tracer.submit(
          queue.handle,
          buffers.map(({ handle }) => handle),
          () => (result === 0 && queue.submit(buffers), result),
        );

      let spanning;
      const first = gpu.record((commands) => {
        const commandBuffer = commands.handle;
        tracer.zone('for a queue', () => commands.dispatch(100), { commandBuffer, queue: queue.handle });
        commands.rendering(
          () => tracer.zone('two views', () => commands.draw(200), { commandBuffer, viewCount: 2 }),
          { viewMask: 0b11 },
        );
        spanning = tracer.beginZone('two buffers', { commandBuffer });
        commands.dispatch(300);
      });
      const second = gpu.record((commands) => tracer.endZone(spanning, commands.dispatch(400).handle));
      const results = [submit([first, second], 0)];

      const unused = gpu.record((commands) =>
        tracer.zone('never ran', () => commands.dispatch(500), { commandBuffer: commands.handle }),
      );
      results.push(submit([unused], -1));
      tracer.discard(unused.reset().handle);
      results.push(submit([unused.record((commands) => commands.dispatch(600))], 0));

      const zones = [...(await tracer.close())];
      gpu.destroy();
      return { zones, stats: tracer.stats(), results };
    },
    { args: features },
  );
  expect(results).toEqual([0, -1, 0]);
  expect(zones).toMatchObject([
    { name: 'for a queue', queue: 'main', durationNs: 100 },
    { name: 'two views', queue: 'main', durationNs: 200 },
    { name: 'two buffers', queue: 'main', durationNs: 700 },
  ]);
  expect(stats).toMatchObject({ dropped: 0, warnings: [] });
  expect(stats.queues[0]).toMatchObject({ name: 'main', ...methods });
});

test('a queue without timestamps is unsupported, and its zones are counted as dropped', async () => {
  const stats = await runProgram(
    async ({ require, Device }) => {
      const gpu = new Device({ hostQueryReset: true });
      const tracer = require('gpu-tracer').createGpuTracer({ vulkan: gpu.handles });
      const queue = gpu.queue(1);
      const record = (commands) =>
        tracer.zone('work', () => commands.dispatch(100), {
          commandBuffer: commands.handle,
          queue: queue.handle,
        });
      const buffer = gpu.record(record, { family: 1 });
      tracer.submit(queue.handle, [buffer.handle], () => void queue.submit([buffer]));
      await tracer.close();
      gpu.destroy();
      return tracer.stats();
    },
    { driver: { families: ['7:1:64', '7:1:0'] } },
  );
  expect(stats).toMatchObject({
    delivered: 0,
    dropped: 1,
    queues: [{ reset: 'host' }, { reset: 'unsupported' }],
  });
});
