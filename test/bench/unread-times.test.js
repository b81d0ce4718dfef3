// The warning about a harness that ignores the GPU time. test/libraries has the same with vitest and mitata.
const { assertClean, launch } = require('../support/program');

test.each([
  ['tinybench', []],
  ['a loop that reads each time', []],
  ['a loop that reads nothing', [expect.stringMatching(/gpuTimed\(\) returns.*shows wall time/)]],
  ['a new task for each iteration', [expect.stringMatching(/gpuTimed\(\) returns/)]],
  ['a clock that nothing reads', [expect.stringMatching(/clock that gpuTimedWithClock\(\) returns/)]],
])('the warnings for %s', async (harness, warnings) => {
  const ended = await launch(
    async ({ open, require }, harness) => {
      const { gpuTimed, gpuTimedWithClock } = require('gpu-tracer/bench');
      const { Bench } = await require('../bench/import')('tinybench');
      const { gpu, tracer } = open();
      const work = () => gpu.run((commands) => commands.dispatch(50_000));
      const [task, [clocked]] = [gpuTimed(tracer, work), gpuTimedWithClock(tracer, work)];
      const iteration = {
        tinybench: () => new Bench({ time: 0, iterations: 5, warmupTime: 0 }).add('work', task).run(),
        'a loop that reads each time': async () => (await task()).overriddenDuration,
        'a loop that reads nothing': task,
        'a new task for each iteration': () => gpuTimed(tracer, work)(),
        'a clock that nothing reads': clocked,
      }[harness];
      for (let i = 0; i < 10; i++) await iteration();
    },
    { args: harness },
  );
  assertClean(ended);
  expect(ended.stderr.match(/GpuTracerWarning: .*/g) ?? []).toEqual(warnings);
});

test('tinybench counts wall time towards its time limit', async () => {
  const ended = await launch(
    async ({ open, require, pause }) => {
      const { Bench } = await require('../bench/import')('tinybench');
      const { gpu, tracer } = open();
      const work = () => gpu.run((commands) => commands.dispatch(5_000_000));
      const task = require('gpu-tracer/bench').gpuTimed(tracer, work, { setup: () => pause(1000) });
      const [{ runs }] = await new Bench({ time: 500, iterations: 2, warmup: false }).add('work', task).run();
      return runs;
    },
    { simulatedClock: true },
  );
  assertClean(ended);
  expect(ended.value).toBe(2);
});
