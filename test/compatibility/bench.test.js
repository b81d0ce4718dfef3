// `gpu-tracer/bench`.
const { runProgram } = require('../support/program');
const { nvidia } = require('../support/run/stand-ins');

const near = (value) => expect.closeTo(value, 6);

test('measure() takes every option, and its result has every field and can be formatted', async () => {
  const { result, saved, bounded, tables } = await runProgram(
    async ({ require, Device, sleep }) => {
      const { formatMeasurements, measure } = require('gpu-tracer/bench');
      const tracer = require('gpu-tracer').createGpuTracer({ counters: ['clock', 'throttling'] });
      const gpu = new Device();
      const work = () => gpu.run((commands) => commands.dispatch(50_000, 1, 'blur'));
      // The samples take over 100 ms, so that the counters are read at least once during them.
      const options = { minSamples: 30, maxTimeMs: 300, targetNoise: 0.5, bytes: 1e5, flops: 1e6 };
      const result = await measure(tracer, 'image', () => sleep(5, work()), options);
      const bounded = await measure(tracer, 'brief', work, { maxTimeMs: 0, minSamples: 12 });
      const tables = [formatMeasurements(result), formatMeasurements([result, bounded])];
      await tracer.close();
      return { result, saved: JSON.parse(JSON.stringify(result)), bounded, tables };
    },
    { env: nvidia().env },
  );
  expect(result).toMatchObject({
    version: expect.any(Number),
    name: 'image',
    device: 'H200',
    driver: expect.any(String),
    medianNs: near(50_000),
    intervalNs: [near(50_000), near(50_000)],
    spread: 0,
    clockMhz: [1980, 1980],
    gbPerSecond: near(2),
    gflops: near(20),
    warnings: [],
  });
  expect(result.samplesNs.length).toBeGreaterThanOrEqual(30);
  expect([...new Set(result.samplesNs)]).toEqual([50_000]);
  expect(result.hostNs).toBeGreaterThan(50_000);
  expect(result.zones).toContainEqual(
    expect.objectContaining({ name: 'blur', count: result.zoneIterations, medianNs: 50_000 }),
  );
  expect(saved).toEqual(result);
  expect(bounded.samplesNs).toHaveLength(12);
  expect(tables[0]).toMatch(/^image +50\.0 µs[^]*^ +blur +50\.0 µs/m);
  expect(tables[1]).toMatch(/^image +50\.0 µs[^]*^brief +50\.0 µs/m);
});

test('compare(), measureInterleaved() and gpuTimed() give verdicts and times', async () => {
  const { verdicts, compared, interleaved, timed } = await runProgram(async ({ require, Device }) => {
    const { compare, gpuTimed, measure, measureInterleaved } = require('gpu-tracer/bench');
    const tracer = require('gpu-tracer').createGpuTracer();
    const gpu = new Device();
    const work = (ns) => () => gpu.run((commands) => commands.dispatch(ns));
    const options = { maxTimeMs: 0, minSamples: 20 };
    const fast = await measure(tracer, 'work', work(50_000), options);
    const slow = await measure(tracer, 'work', work(55_000), options);
    const noisy = { ...fast, samplesNs: [30_000, 50_000, 80_000] };
    const verdicts = [
      compare(slow, fast),
      compare(fast, slow, { thresholdPercent: 20 }),
      compare(fast, noisy),
    ].map(({ verdict }) => verdict);
    const compared = compare(fast, { ...slow, device: 'another GPU' });
    const interleaved = await measureInterleaved(tracer, 'work', work(50_000), work(55_000), {
      ...options,
      thresholdPercent: 20,
    });
    const timed = await gpuTimed(tracer, work(250_000))();
    await tracer.close();
    return { verdicts, compared, interleaved, timed };
  });
  const tenPercent = { ratio: near(1.1), interval: [near(1.1), near(1.1)] };
  expect(verdicts).toEqual(['faster', 'same', 'unclear']);
  expect(compared).toMatchObject({
    verdict: 'slower',
    ...tenPercent,
    warnings: [expect.stringContaining('another GPU')],
  });
  expect(interleaved).toMatchObject({
    verdict: 'same',
    ...tenPercent,
    warnings: [],
    before: { medianNs: near(50_000) },
    after: { medianNs: near(55_000) },
  });
  expect(timed).toMatchObject({ overriddenDuration: 0.25 });
});
