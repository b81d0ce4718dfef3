// measure() on a GPU that the stand-in for NVML says is throttled, and that then takes three times as long.
const { runProgram } = require('../support/program');
const { nvidia } = require('../support/run/stand-ins');

/** Takes 20 samples, of which those from `from` up to `to` are throttled. */
function measureThrottled(from, to) {
  const { env, folder } = nvidia();
  return runProgram(
    async ({ open, require, sleep, now }, { from, to, folder }) => {
      const { measure } = require('gpu-tracer/bench');
      const { renameSync, writeFileSync } = require('node:fs');
      const [SAMPLES, POWER_CAP] = [20, 4];
      const { gpu, tracer } = open({ counters: ['throttling'] });
      let latest;
      tracer.subscribe(({ marks, catalog }) => {
        for (const { type, value, timeNs } of marks)
          if (type === 'counter') latest = { value, atNs: catalog.originNs + BigInt(timeNs) };
      });
      const read = async (value) => {
        for (const sinceNs = now(); !(latest?.value === value && latest.atNs > sinceNs); tracer.stats())
          await sleep(5);
      };
      const throttle = (on) => {
        writeFileSync(`${folder}/new`, `${on ? POWER_CAP : 0}`);
        renameSync(`${folder}/new`, `${folder}/reasons`);
      };

      // The first two calls warm up. This clock ends the warm-up after them, and the run after the last sample.
      let sample = -3;
      require('../../dist/util/real-clock').realNowMs = () =>
        sample < -1 ? 0 : sample < SAMPLES - 1 ? 400 : 1000;
      const iteration = async () => {
        sample++;
        if (sample === from - 1) await read(0);
        if (sample === from) throttle(true);
        if (sample === to) {
          await read(1);
          throttle(false);
          await read(0);
        }
        gpu.run((commands) => commands.dispatch(sample >= from && sample < to ? 90_000 : 30_000));
      };
      return measure(tracer, 'work', iteration, { maxTimeMs: 1000, minSamples: 5 });
    },
    { env, args: { from, to, folder } },
  );
}

// The sample on each side may go too: nobody knows when, between two readings, the throttling began or ended.
test.each([
  ['in the middle', 8, 12, 4],
  ['so late that no reading has shown it yet', 17, Infinity, 3],
])('samples that are throttled %s are left out', async (_, from, to, throttled) => {
  const { samplesNs, warnings } = await measureThrottled(from, to);
  const lost = 20 - samplesNs.length;
  expect(new Set(samplesNs)).toEqual(new Set([30_000]));
  expect(lost).toBeLessThanOrEqual(throttled + 2);
  expect(warnings).toEqual([`The GPU was throttled during ${lost} iterations, which are left out.`]);
});

test('if too few would be left, all are kept, with a warning', async () => {
  const { samplesNs, medianNs, warnings } = await measureThrottled(2, Infinity);
  expect([samplesNs.length, medianNs]).toEqual([20, 90_000]);
  expect(warnings).toContainEqual(expect.stringContaining('throttled for too much of the run'));
});
