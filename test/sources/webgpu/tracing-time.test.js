const { TracingTime } = require('../../../dist/sources/webgpu/tracing-time');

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
