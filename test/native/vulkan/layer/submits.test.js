// What real programs do at submit, and with devices, seen through the layer.
const { runProgram } = require('../../../support/program');
const { COMPUTE, TRANSFER, UNIVERSAL, family, profiles } = require('../../../support/simulated/profiles');
const { durations, expectTrueTimes } = require('../../../support/truth');

test.each([false, true])(
  'each batch is timed without its wait for a semaphore (vkQueueSubmit2 %s)',
  async (submit2) => {
    const result = await runProgram(
      async ({ open, sim, sleep }, submit2) => {
        const { gpu, queue, finish } = open({ detail: 'submit' });
        const [semaphore, fence] = [gpu.timeline(), gpu.create('Fence')];
        const work = (ns) => [gpu.record((commands) => commands.dispatch(ns))];
        const batches = [
          { buffers: work(100), signals: [[semaphore, 1]] },
          { buffers: [], waits: [[semaphore, 1]] },
          { buffers: work(200), waits: [[semaphore, 2]], signals: [[semaphore, 3]] },
        ];
        queue.trySubmit(batches, { submit2 });
        queue.trySubmit([], { submit2, fence });
        while (sim.count('timestamps') < 2) await sleep(10);
        await sleep(10);
        gpu.signal(semaphore, 2);
        gpu.waitForFence(fence);
        return finish({ runs: sim.takeRuns() });
      },
      { args: submit2 },
    );
    expect(result.zones.map((zone) => zone.durationNs)).toEqual([100, 200]);
    expectTrueTimes(result);
  },
);

test('a buffer is submitted again as soon as its own batch is done, while a later batch still waits', async () => {
  const { zones, stats } = await runProgram(async ({ open, sim }) => {
    const { gpu, queue, finish } = open();
    const [semaphore, fence] = [gpu.timeline(), gpu.create('Fence')];
    const buffer = gpu.record((commands) => commands.timed('work', 100));
    queue.trySubmit([
      { buffers: [buffer], signals: [[semaphore, 1]] },
      { buffers: [], waits: [[semaphore, 2]] },
    ]);
    gpu.queue(0, 1).submit([], { waits: [[semaphore, 1]], fence });
    gpu.waitForFence(fence);
    sim.set({ workScale: 2 });
    gpu
      .queue(0, 1)
      .submit([buffer], { signals: [[semaphore, 2]] })
      .wait();
    return finish();
  });
  expect(zones.map((zone) => zone.durationNs).sort()).toEqual([100, 200]);
  expect(stats.dropped).toBe(0);
});

test.each([
  ['presents', ['present']],
  ['calls frame()', ['frame']],
  ['presents and then calls frame()', ['present', 'frame']],
  ['calls frame() and then presents', ['frame', 'present']],
])('a program that %s has each frame counted once', async (_, marks) => {
  const { zones, saved, presents } = await runProgram(
    async ({ open, sim, directory, readZones }, marks) => {
      const output = `${directory}/frames.gputrace`;
      const { gpu, tracer, queue, finish } = open({ output }, { extensions: ['VK_KHR_swapchain'] });
      sim.set({ hold: true });
      for (let frame = 0; frame < 4; frame++) {
        queue.submit([gpu.record((commands) => commands.timed('scene', 10))]);
        for (const mark of marks) (mark === 'frame' ? tracer : queue)[mark]();
      }
      sim.set({ hold: false });
      return {
        ...(await finish({ presents: sim.count('presents') })),
        saved: (await readZones(output)).zones,
      };
    },
    { args: marks },
  );
  expect([zones, saved].map((list) => list.map((zone) => zone.frame))).toEqual(Array(2).fill([0, 1, 2, 3]));
  expect(presents).toBe(marks.includes('present') ? 4 : 0);
});

test('commands and structures that no header knows pass through, and their time goes to no dispatch', async () => {
  const { zones, tags, structures } = await runProgram(async ({ open, sim }) => {
    const { gpu, queue, finish } = open(
      { detail: 'dispatch' },
      { extensions: ['VK_SIM_future_work'], features: [['Future']] },
    );
    const buffer = gpu.record((commands) =>
      commands.dispatch(10, 1).command('FutureWorkSIM', 500, 2).dispatch(20, 3),
    );
    queue.submit([buffer], { chain: [['Future']] }).wait();
    queue.submit([buffer], { chain: [['Future']], submit2: true }).wait();
    return finish({ tags: sim.takeRuns().map((run) => run.tag), structures: sim.count('futureStructures') });
  });
  expect({ tags, structures }).toEqual({ tags: [1, 2, 3, 1, 2, 3], structures: 3 });
  expect(durations(zones, 'submit').map(([, ns]) => ns)).toEqual([530, 530]);
  expect(durations(zones, 'dispatch').map(([, ns]) => ns)).toEqual([10, 20, 10, 20]);
});

test('a submit with a device mask for each buffer stays valid', async () => {
  const { zones, stats } = await runProgram(({ open }) => {
    const { gpu, queue, finish } = open({ detail: 'submit' });
    queue.submit([gpu.record((commands) => commands.timed('work', 10))], {
      chain: [['DeviceGroupSubmit', { bufferCount: 1, masks: [1] }]],
    });
    return finish();
  });
  expect(durations(zones)).toEqual([
    ['work', 10],
    ['submit', 10],
  ]);
  expect(stats.dropped).toBe(0);
});

test.each([
  ['Vulkan 1.0', { apiMinor: 0 }],
  ['Vulkan 1.1', { apiMinor: 1 }],
  [
    'Vulkan12Features without the feature',
    { features: [['MultiviewFeatures'], ['Vulkan12Features'], ['Future']] },
  ],
  ['Vulkan12Features with it', { features: [['Vulkan12Features', { hostQueryReset: 1 }]] }],
  ['the feature turned off', { features: [['MultiviewFeatures'], ['HostQueryResetFeatures']] }],
  ['both extensions already on', { apiMinor: 1, hostQueryReset: true, calibratedTimestamps: true }],
])('a device with %s is traced', async (_, device) => {
  const result = await runProgram(
    async ({ open, sim }, device) => {
      const { gpu, finish } = open({}, device);
      gpu.run((commands) => commands.timed('work', 10));
      return finish({ runs: sim.takeRuns() });
    },
    { args: device },
  );
  expectTrueTimes(result);
  expect(result.stats.queues[0]).toMatchObject({ reset: 'host', clock: 'calibrated' });
});

test('a chain that cannot be copied, for a structure of unknown size, is left alone and traced', async () => {
  const result = await runProgram(async ({ open, sim }) => {
    const { gpu, finish } = open({}, { features: [['Future'], ['Vulkan12Features']] });
    gpu.run((commands) => commands.timed('work', 10));
    return finish({ runs: sim.takeRuns() });
  });
  expectTrueTimes(result);
  expect(result.stats.queues[0]).toMatchObject({ reset: 'command', clock: 'calibrated' });
});

test.each(['layer', 'handles'])('through %s, all 34 queues of an H200 work at once', async (way) => {
  const { zones, runs, stats } = await runProgram(
    async ({ open, sim }) => {
      const { gpu, finish } = open({}, { queuesPerFamily: 16, extensions: ['VK_KHR_video_queue'] });
      sim.set({ hold: true });
      gpu.queues.forEach((queue, index) => {
        const body = (commands) => commands.zone(`${index}`, () => commands.fill(1000 + index));
        const video = (commands) =>
          body(commands.command('BeginVideoCodingKHR', null)).command('EndVideoCodingKHR', null);
        queue.submit([gpu.record(queue.family === 3 ? video : body, { family: queue.family })]);
      });
      sim.set({ hold: false });
      for (const queue of gpu.queues) queue.wait();
      return finish({ runs: sim.takeRuns() });
    },
    { way, driver: profiles.h200 },
  );
  zones.sort((a, b) => a.name - b.name);
  runs.sort((a, b) => a.queue - b.queue);
  expect(new Set(zones.map((zone) => zone.queue)).size).toBe(34);
  expectTrueTimes({ zones, runs, stats });
});

test('several instances and devices are traced at once, each queue under its own name', async () => {
  const result = await runProgram(async ({ open, sim, Device }) => {
    const { gpu, finish } = open({ detail: 'dispatch' });
    const devices = [gpu, new Device({ instance: gpu.instance }), new Device()];
    devices.forEach((device, index) => device.run((commands) => commands.dispatch(index + 1)));
    devices.slice(1).forEach((device) => device.destroy());
    gpu.run((commands) => commands.dispatch(4));
    return finish({ runs: sim.takeRuns() });
  });
  const zones = result.zones
    .filter(({ kind }) => kind === 'dispatch')
    .sort((a, b) => a.durationNs - b.durationNs);
  expect(new Set(zones.map((zone) => zone.queue)).size).toBe(3);
  expectTrueTimes({ ...result, zones });
});

test.each([true, false])(
  'a lone buffer is timed by its own timestamps on every family, and a batch by two more (host reset %s)',
  async (hostQueryReset) => {
    const { zones, timestamps, stats } = await runProgram(
      async ({ open, sim }) => {
        const { gpu, finish } = open({ detail: 'barrier' });
        const timestamps = [];
        const submit = (family, ...sizes) => {
          const before = sim.count('timestamps');
          gpu
            .queue(family)
            .submit(sizes.map((ns) => gpu.record((commands) => commands.fill(ns), { family })))
            .wait();
          timestamps.push(sim.count('timestamps') - before);
        };
        for (const family of [0, 1]) submit(family, 100 + family);
        for (const family of [0, 1]) submit(family, 200, 100 + family);
        return finish({ timestamps });
      },
      { driver: { hostQueryReset, families: [family(UNIVERSAL, 1), family(COMPUTE | TRANSFER, 1)] } },
    );
    expect(
      durations(zones, 'submit')
        .map(([, ns]) => ns)
        .sort(),
    ).toEqual([100, 101, 300, 301]);
    expect(timestamps).toEqual([2, 2, 6, 6]);
    expect(stats.dropped).toBe(0);
  },
);

test("the program's fence serves the tracer too, and may be reset, reused or destroyed before any collect", async () => {
  const { early, zones, stats } = await runProgram(async ({ open, sim, sleep }) => {
    const { gpu, tracer, queue, finish } = open({ detail: 'submit' });
    const work = (ns) => [gpu.record((commands) => commands.dispatch(ns))];
    const fence = gpu.create('Fence');
    const submit = (ns) => queue.trySubmit([{ buffers: work(ns) }], { fence });
    // Neither a failed submit nor a fence of ours that cannot be made gets in the way.
    sim.set({ failFences: -1, failSubmits: 1 });
    submit(5);
    submit(10);
    gpu.waitForFence(fence);
    sim.set({ hold: true });
    submit(20);
    await sleep(20);
    const early = [...tracer.collect()].map((zone) => zone.durationNs);
    const flushed = tracer.flush();
    sim.set({ hold: false });
    gpu.waitForFence(fence);
    early.push(...[...(await flushed)].map((zone) => zone.durationNs));
    submit(30);
    gpu.destroy();
    gpu.destroy = () => {};
    return finish({ early });
  });
  expect(early).toEqual([10, 20]);
  expect(zones.map((zone) => zone.durationNs)).toEqual([30]);
  expect(stats.dropped).toBe(0);
});

test.each([
  [[], 1],
  [['VK_KHR_external_fence_fd'], 2],
])('with the extensions %j, a submit with a fence reaches the driver as %i', async (args, expected) => {
  const { submits, ready } = await runProgram(
    async ({ open, sim }, extensions) => {
      const { gpu, tracer, queue, finish } = open({ detail: 'submit' }, { extensions });
      const fence = gpu.create('Fence');
      const before = sim.count('submits');
      queue.submit([gpu.record((commands) => commands.dispatch(1e6))], { fence });
      const submits = Number(sim.count('submits') - before);
      gpu.waitForFence(fence);
      return finish({ submits, ready: [...tracer.collect()].map((zone) => zone.durationNs) });
    },
    { args },
  );
  expect({ submits, ready }).toEqual({ submits: expected, ready: [1e6] });
});

test('work is timed although the program exports its fence, which takes the signal away', async () => {
  const { zones, stats } = await runProgram(async ({ open, require, sim }) => {
    const { info } = require('./vulkan/structures');
    const { check } = require('./vulkan/commands');
    const SYNC_FILE = 8;
    const { gpu, queue, finish } = open({ detail: 'submit' }, { extensions: ['VK_KHR_external_fence_fd'] });
    const fence = gpu.create('Fence');
    sim.set({ hold: true });
    for (const ns of [10, 20]) {
      queue.submit([gpu.record((commands) => commands.dispatch(ns))], { fence });
      check(
        gpu.vk.GetFenceFdKHR(
          gpu.handle,
          info('FenceGetFd', { fence, handleType: SYNC_FILE }),
          new Int32Array(1),
        ),
      );
    }
    sim.set({ hold: false });
    return finish();
  });
  expect(zones.map((zone) => zone.durationNs)).toEqual([10, 20]);
  expect(stats).toMatchObject({ dropped: 0, warnings: [] });
});
