const { TracingTime } = require('../../../dist/sources/webgpu/tracing-time');
const { Random } = require('../../../dist/util/random');

test("few calls are timed, and the estimate has all the wrappers' steps and none of the program's calls", () => {
  let nowMs = 0;
  const time = new TracingTime(() => (nowMs += 0.00005));
  const original = () => (nowMs += 0.03);
  const handle = (call) => {
    nowMs += 0.002;
    call();
    // A step that is timed exactly must not count again.
    nowMs += 0.001;
    time.add(1000);
    time.leaveOut(() => (nowMs += 5));
  };
  let timed = 0;
  for (let call = 0; call < 64_000; call++) {
    if (time.isDue()) (timed++, time.timeCall(original, handle));
    else handle(original);
  }
  expect(timed / 1000).toBeCloseTo(1, 0);
  expect(time.take() / 64_000 / 3000).toBeCloseTo(1, 1);
  expect(time.take()).toBe(0);
});

test('a clock with steps of 0.1 ms gives the same estimate', () => {
  let nowMs = 0;
  const time = new TracingTime(() => Math.floor(10 * (nowMs += 0.0002)) / 10);
  time.isCoarse = true;
  const random = new Random(1);
  const original = () => (nowMs += 0.002 * random.fraction());
  const handle = (call) => ((nowMs += 0.0005), call());
  let ns = 0;
  for (let call = 1; call <= 300_000; call++) {
    time.timeCall(original, handle);
    if (call % 1000 === 0) ns += time.take();
  }
  // Each timed call stands for 64.
  expect(Math.abs(ns / 300_000 / 64 / 500 - 1)).toBeLessThan(0.15);
});
