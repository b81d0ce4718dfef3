// What the layer records of the host: calls that compile, allocate or wait, the sizes of copies, and memory in use.
const path = require('node:path');
const { readBatches } = require('../../../../dist/decode/read-trace');
const { ACTIVITY } = require('../../../support/outputs/host-trace');
const { temporaryDirectory } = require('../../../support/process');
const { runProgram } = require('../../../support/program');

const output = path.join(temporaryDirectory(), 'host.gputrace');

/** The program gets the options of its tracer. */
async function trace(program, { detail = 'dispatch', steps, ...options } = {}) {
  const value = await runProgram(program, { ...options, args: { output, detail, ...(steps && { steps }) } });
  const [marks, copies] = [[], []];
  for await (const batch of readBatches(output)) {
    expect(batch.warnings).toEqual([]);
    marks.push(...batch.marks);
    for (const { columns, from, to } of batch.slices)
      copies.push(...columns.bytes.slice(from, to).filter(Boolean));
  }
  const all = marks.filter(({ type }) => type === 'hostSpan');
  const spans = all.filter(({ activity }) => activity !== ACTIVITY.record);
  return {
    value,
    spans,
    recordings: all.filter(({ activity }) => activity === ACTIVITY.record),
    copies,
    samples: marks.filter(({ type }) => type === 'counter'),
    named: (text) => spans.filter(({ name }) => name.text === text),
  };
}

test('each call is a span on its thread, with what it made', async () => {
  const { value, spans, named, samples } = await trace(async ({ open, inWorker }, options) => {
    const { gpu, queue, tracer } = open(options, { extensions: ['VK_KHR_swapchain'] });
    gpu.resources.buffer('large', 1 << 20);
    queue.submit([gpu.record((commands) => commands.dispatch(20e6, 1, 'blur'))]).wait();
    queue.present();
    await inWorker(({ Device }) => {
      const other = new Device();
      other.run((commands) => commands.dispatch(1));
      other.destroy();
    }).result;
    gpu.destroy();
    await tracer.close();
    return process.pid;
  });
  expect(spans.slice(0, 5).map(({ name, activity }) => [name.text, activity])).toEqual([
    ['vkAllocateMemory', ACTIVITY.allocate],
    ['vkCreateComputePipelines', ACTIVITY.compile],
    ['vkQueueSubmit', ACTIVITY.submit],
    ['vkQueueWaitIdle', ACTIVITY.wait],
    ['vkQueuePresentKHR', ACTIVITY.display],
  ]);
  const [allocation, compile, submit, wait] = spans;
  expect(allocation).toMatchObject({ bytes: 1 << 20, thread: { id: value, name: 'main' } });
  expect(compile.compiled).toMatchObject({ text: 'blur', kernel: { identity: expect.any(String) } });
  expect(wait.endNs - submit.timeNs).toBeGreaterThanOrEqual(20e6);
  expect(new Set(named('vkQueueSubmit').map(({ thread }) => thread.id)).size).toBe(2);

  // The tracer's own memory is not counted.
  expect([...new Set(samples.map((sample) => sample.value))]).toEqual([1 << 20, 0]);
  expect(samples[0].counter).toMatchObject({
    name: expect.stringMatching(/^heap 0/),
    unit: 'B',
    budget: expect.any(Number),
  });
});

test('a loop that polls a fence is one wait, and a single poll is none', async () => {
  const { named } = await trace(({ open }, options) => {
    const { gpu, queue, finish } = open(options);
    for (let i = 0; i < 10; i++) {
      const fence = gpu.create('Fence');
      queue.submit([gpu.record((commands) => commands.dispatch(20e6))], { fence });
      while (gpu.vk.GetFenceStatus(gpu.handle, fence) !== 0);
      gpu.vk.GetFenceStatus(gpu.handle, fence);
    }
    return finish();
  });
  // A loop that is held up just before its last poll leaves no span, so there are several.
  expect(named('vkGetFenceStatus').length).toBeLessThanOrEqual(10);
  expect(named('vkGetFenceStatus')[0].activity).toBe(ACTIVITY.wait);
});

describe('recording a command buffer', () => {
  /** Each step is a number of dispatches, and the milliseconds that pass after each. Otherwise time all but stands still. */
  const record = (...steps) =>
    trace(
      ({ open, require }, { steps, ...options }) => {
        const { skipTime, stepTime } = require('./simulated/driver');
        const { gpu, finish } = open(options);
        gpu.run((commands) => commands.dispatch(1));
        stepTime(1000);
        gpu.record((commands) => {
          for (const [count, pauseMs] of steps) {
            for (let i = 0; i < count; i++) {
              commands.dispatch(1);
              skipTime(pauseMs);
            }
          }
        });
        return finish();
      },
      { simulatedClock: true, steps },
    ).then(({ recordings, named }) =>
      recordings
        .filter(({ timeNs }) => timeNs > named('vkQueueWaitIdle')[0].endNs)
        .map(({ timeNs, endNs }) => Math.round((endNs - timeNs) / 1e6)),
    );

  test('is one span while the commands keep coming', async () => {
    expect(await record([300, 0.01])).toEqual([3]);
  });

  test('leaves out the time for which the buffer is merely open', async () => {
    expect(await record([1, 50], [200, 0.01], [1, 50], [100, 0.01], [1, 50])).toEqual([2, 1]);
  });

  test('is none if there is other work between all commands', async () => {
    expect(await record([100, 0.1])).toEqual([]);
  });
});

test('copies carry their size', async () => {
  const { copies } = await trace(({ open }, options) => {
    const { gpu, finish } = open(options);
    const [from, to] = [gpu.resources.buffer('from', 4096), gpu.resources.buffer('to', 4096)];
    gpu.run((commands) =>
      commands
        .fill(1024, 1, from)
        .barrier()
        .command('CopyBuffer', from, to, 2, [{ size: 100 }, { from: 200, to: 200, size: 20 }]),
    );
    return finish();
  });
  expect(copies).toEqual([1024, 120]);
});

test('a tracer gets no batches for them, and at the detail zones neither does its file', async () => {
  const program = async ({ open }, options) => {
    const { gpu, tracer, finish } = open(options);
    let batches = 0;
    tracer.subscribe(() => batches++);
    gpu.resources.buffer();
    gpu.resources.kernel('blur');
    await tracer.flush();
    return (await finish({ batches })).batches;
  };
  expect(await trace(program)).toMatchObject({ value: 0, spans: { length: 2 } });
  expect(await trace(program, { detail: 'zones' })).toMatchObject({ value: 0, spans: [], samples: [] });
});
