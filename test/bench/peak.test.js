// The probe, the cache flush and shares of a peak, on a simulated GPU whose true rates are known.
const { runProgram } = require('../support/program');

const MIB = 2 ** 20;
const FAST = { gbPerSecond: 3000, gflops: 60_000 };

test.each([FAST, { gbPerSecond: 12, gflops: 80 }])(
  'the probe finds %j with short submits, runs once, and frees its memory',
  async (rates) => {
    const { peaks, submits, later, allocated } = await runProgram(
      async ({ open, require }, rates) => {
        const { measurePeak } = require('gpu-tracer/bench');
        const { gpu, tracer } = open();
        const device = require('../bench/simulated-webgpu').simulatedWebGpu(gpu, rates);
        const first = await measurePeak(tracer, device);
        const submits = device.submits.splice(0);
        const peaks = [first, await measurePeak(tracer, device)];
        return { peaks, submits, later: device.submits, allocated: device.allocated };
      },
      { args: rates },
    );
    expect(peaks[0].device).toBe('Simulated GPU');
    expect(peaks[0].gbPerSecond / rates.gbPerSecond).toBeCloseTo(1, 4);
    expect(peaks[0].gflops / rates.gflops).toBeCloseTo(1, 4);
    expect({ again: peaks[1], later, allocated }).toEqual({ again: peaks[0], later: [], allocated: 0 });
    for (const kernel of ['multiplyAdd', 'readMemory', 'copyMemory']) {
      const longestNs = Math.max(...submits.filter((each) => each.entryPoint === kernel).map(({ ns }) => ns));
      expect(longestNs).toBeGreaterThanOrEqual(10e6);
      expect(longestNs).toBeLessThan(50e6);
    }
    expect(submits.at(-1).bytes).toBe(512 * MIB);
  },
);

test('a device in peak and coldCache gives shares, and neither the probe nor the flush is in a sample', async () => {
  const { measurement, table, flushes, calls, allocated } = await runProgram(
    async ({ open, require }, rates) => {
      const { formatMeasurements, measure } = require('gpu-tracer/bench');
      const { gpu, tracer } = open();
      const device = require('../bench/simulated-webgpu').simulatedWebGpu(gpu, rates);
      let calls = 0;
      const work = () => (calls++, gpu.run((commands) => commands.dispatch(100_000)));
      const options = { maxTimeMs: 0, bytes: 1.5e8, flops: 1.5e9, peak: device, coldCache: device };
      await measure(tracer, 'work', work, options);
      [calls, device.submits] = [0, []];
      const measurement = await measure(tracer, 'work', work, options);
      const { submits: flushes, allocated } = device;
      return { measurement, table: formatMeasurements(measurement), flushes, calls, allocated };
    },
    { args: FAST },
  );
  expect(measurement).toMatchObject({
    samplesNs: Array(10).fill(100_000),
    shareOfPeak: { gbPerSecond: expect.closeTo(0.5, 4), gflops: expect.closeTo(0.25, 4) },
    coldCache: true,
    warnings: [],
  });
  expect(JSON.parse(JSON.stringify(measurement))).toEqual(measurement);
  expect(flushes).toMatchObject(Array(calls).fill({ entryPoint: 'readMemory', bytes: 256 * MIB }));
  expect(allocated).toBe(256 * MIB);
  expect(table).toMatch(/GB\/s +of peak +GFLOP\/s +of peak +cache\nwork .* 1,500 +50% +15,000 +25% +cold\n/);
  expect(table).toContain('Peak bandwidth of Simulated GPU: 3,000 GB/s');
  expect(table).toContain('Peak arithmetic of Simulated GPU: 60,000 GFLOP/s');
});

test('figures serve as the peak with the option vulkan, and a doubtful share is explained', async () => {
  const [half, beyond, foreign] = await runProgram(
    async ({ open, require }) => {
      const { measure } = require('gpu-tracer/bench');
      const { gpu, tracer } = open();
      const work = () => gpu.run((commands) => commands.timed('work', 100_000));
      const peaks = [{ gbPerSecond: 200 }, { gbPerSecond: 50, gflops: 5 }, { device: 'Other', gflops: 20 }];
      const options = { maxTimeMs: 0, bytes: 1e7, flops: 1e6 };
      return Promise.all(peaks.map((peak) => measure(tracer, 'work', work, { ...options, peak })));
    },
    { way: 'handles' },
  );
  expect([half.peak, half.shareOfPeak, half.warnings]).toEqual([
    { gbPerSecond: 200 },
    { gbPerSecond: 0.5 },
    [],
  ]);
  expect(beyond.warnings).toEqual([
    expect.stringMatching(/200% of the peak bandwidth.*coldCache/),
    expect.stringMatching(/200% of the peak rate of operations/),
  ]);
  expect(foreign.shareOfPeak).toBeUndefined();
  expect(foreign.warnings).toEqual([expect.stringMatching(/"Other", but the work ran on "Simulated GPU"/)]);
});

/** The errors of the probe and of the cache flush on a device that has a fault, and what they left allocated. */
function failuresOf(fault, way) {
  return runProgram(
    async ({ open, require }, { fault, rates }) => {
      const { measure, measurePeak } = require('gpu-tracer/bench');
      const { gpu, tracer } = open();
      const memory = fault === 'full' ? 1e6 : Infinity;
      const device = require('../bench/simulated-webgpu').simulatedWebGpu(gpu, { ...rates, memory });
      if (fault === 'unseen') device.queue.submit = () => {};
      const work = () => gpu.run((commands) => commands.timed('work', 100_000));
      const flush = () => measure(tracer, 'work', work, { maxTimeMs: 0, coldCache: device });
      const outcome = (promise) =>
        promise.then(
          () => 'none',
          ({ code, message }) => `${code} ${message}`,
        );
      const errors = [await outcome(measurePeak(tracer, device)), await outcome(flush())];
      const { allocated } = device;
      device.memory = Infinity;
      return { errors, allocated, withMemory: await outcome(flush()) };
    },
    { way, args: { fault, rates: FAST } },
  );
}

test('a lack of memory is named, leaves nothing allocated, and is not remembered', async () => {
  expect(await failuresOf('full')).toEqual({
    errors: [
      expect.stringMatching(/^ERR_WEBGPU .* the probe: Out of memory\. It needs 512 MiB/),
      expect.stringMatching(/^ERR_WEBGPU .* the cache flush: Out of memory\. It needs 256 MiB/),
    ],
    allocated: 0,
    withMemory: 'none',
  });
});

test.each([
  ['layer', /^ERR_NO_GPU_WORK .* Create the tracer before the WebGPU device/],
  ['handles', /^ERR_NO_GPU_WORK .* option vulkan does not see.* a function of your own/],
])('through %s, a device that the tracer does not see is refused', async (way, pattern) => {
  expect((await failuresOf('unseen', way)).errors).toEqual(Array(2).fill(expect.stringMatching(pattern)));
});

test.each([
  [{ bytes: 1, peak: true }, /option peak is true\. Pass the GPUDevice/],
  [{ bytes: 1, peak: { gbPerSecond: 0 } }, /option peak\.gbPerSecond is 0/],
  [{ bytes: 1, peak: { gbPerSecond: 1, gflop: 1 } }, /no option "peak\.gflop"/],
  [{ bytes: 1, peak: { gbPerSecond: 1, device: 5 } }, /option peak\.device is 5/],
  [{ bytes: 1, peak: { gflops: 1 } }, /no rate to compare with/],
  [{ peak: { gbPerSecond: 1 } }, /no rate to compare with/],
])('%j is refused', async (options, message) => {
  await expect(require('gpu-tracer/bench').measure({}, 'work', () => {}, options)).rejects.toMatchObject({
    code: 'ERR_INVALID_OPTION',
    message: expect.stringMatching(message),
  });
});
