// The options setup, teardown and coldCache, on the simulated driver, whose times are exact.
const { WAYS, runProgram } = require('../support/program');

describe.each(WAYS)('through %s', (way) => {
  test('the steps run in order around every iteration, and are in no sample and no zone', async () => {
    const { measurement, interleaved, timed, tags } = await runProgram(
      async ({ open, require, sim, sleep }) => {
        const { gpuTimed, measure, measureInterleaved } = require('gpu-tracer/bench');
        const { gpu, tracer, queue } = open();
        // None of these waits for the GPU.
        const step = (name, ns, tag) => async () => {
          await sleep(1);
          queue.submit([gpu.record((commands) => commands.timed(name, ns, tag))]);
        };
        const work = step('work', 40_000, 3);
        const steps = {
          setup: step('setup', 700_000, 1),
          coldCache: step('evict', 500_000, 2),
          teardown: step('teardown', 300_000, 4),
        };
        const options = { maxTimeMs: 0, ...steps };
        return {
          measurement: await measure(tracer, 'work', work, options),
          interleaved: await measureInterleaved(tracer, 'work', work, step('work', 80_000, 3), options),
          timed: (await gpuTimed(tracer, work, steps)()).overriddenDuration,
          tags: sim.takeRuns().map(({ tag }) => tag),
        };
      },
      { way },
    );
    expect(tags.join('')).toMatch(/^(1234){30,}$/);
    expect(measurement).toMatchObject({ samplesNs: Array(10).fill(40_000), coldCache: true, warnings: [] });
    expect(measurement.zones.filter(({ kind }) => kind === 'zone')).toMatchObject([{ name: 'work' }]);
    expect([interleaved.before.medianNs, interleaved.after.medianNs, timed]).toEqual([40_000, 80_000, 0.04]);
  });

  test('a function in coldCache that submits nothing is refused', async () => {
    const message = await runProgram(
      ({ open, require }) => {
        const { gpu, tracer } = open();
        const work = () => gpu.run((commands) => commands.timed('work', 40_000));
        return require('gpu-tracer/bench')
          .measure(tracer, 'work', work, { coldCache() {} })
          .catch(({ code, message }) => `${code} ${message}`);
      },
      { way },
    );
    expect(message).toMatch(/^ERR_NO_GPU_WORK The function in the option coldCache submitted no GPU work/);
  });
});

test('the host time leaves the steps out too', async () => {
  const { hostNs } = await runProgram(
    ({ open, require, pause }) => {
      const { gpu, tracer } = open();
      const work = () => gpu.run((commands) => commands.dispatch(40_000));
      const minute = () => pause(60_000);
      const options = { maxTimeMs: 0, minSamples: 3, setup: minute, teardown: minute };
      return require('gpu-tracer/bench').measure(tracer, 'work', work, options);
    },
    { simulatedClock: true },
  );
  expect(hostNs).toBeLessThan(60e9);
});

test.each([
  ['setup', ['setup']],
  ['iteration', ['setup', 'iteration', 'teardown']],
  ['teardown', ['setup', 'iteration', 'teardown']],
])('an error in %s ends the measurement, and the tracer can measure again', async (failing, expected) => {
  const result = await runProgram(
    async ({ open, require, failure }, failing) => {
      const { measure } = require('gpu-tracer/bench');
      const { gpu, tracer } = open();
      const work = () => gpu.run((commands) => commands.dispatch(40_000));
      const calls = [];
      const [setup, iteration, teardown] = ['setup', 'iteration', 'teardown'].map((name) => () => {
        calls.push(name);
        work();
        if (name === failing) throw new Error(name);
      });
      const error = await failure(() => measure(tracer, 'work', iteration, { setup, teardown }));
      return { error, calls, again: (await measure(tracer, 'work', work, { maxTimeMs: 0 })).medianNs };
    },
    { args: failing },
  );
  expect(result).toEqual({ error: failing, calls: expected, again: 40_000 });
});

test('evicting the caches of another device is not called cold, and compare() notes cold against warm', async () => {
  const { wrong, compared } = await runProgram(async ({ open, require, sim, Device }) => {
    const { compare, measure } = require('gpu-tracer/bench');
    const { gpu, tracer } = open();
    sim.set({ name: 'Other GPU' });
    const [work, other] = [gpu, new Device()].map((each) => () => each.run((c) => c.dispatch(40_000)));
    const run = (coldCache) => measure(tracer, 'work', work, { maxTimeMs: 0, coldCache });
    return { wrong: await run(other), compared: compare(await run(false), await run(work)) };
  });
  expect(wrong.coldCache).toBeUndefined();
  expect(wrong.warnings).toEqual([expect.stringContaining('coldCache ran nothing on "Simulated GPU"')]);
  expect(compared.warnings).toEqual(['The cache differs: "warm" before, and "cold" after.']);
});

test.each([
  [{ setup: 1 }, /option setup is 1\. Pass a function/],
  [{ teardown: null }, /option teardown is null/],
  [{ coldCache: true }, /option coldCache is true\. Pass the GPUDevice .* or without WebGPU a function/],
  [{ colCache: false }, /coldCache/],
])('%j is refused', async (options, message) => {
  const bench = require('gpu-tracer/bench');
  const error = expect.objectContaining({
    code: 'ERR_INVALID_OPTION',
    message: expect.stringMatching(message),
  });
  await expect(bench.measure({}, 'work', () => {}, options)).rejects.toEqual(error);
  for (const wrap of [bench.gpuTimed, bench.gpuTimedWithClock, bench.gpuTimedForMitata])
    expect(() => wrap({}, () => {}, options)).toThrow(error);
});
