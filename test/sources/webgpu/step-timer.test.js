const { StepTimer } = require('../../../dist/sources/webgpu/layer/step-timer');

test('it times few steps, and its estimate stands for all', () => {
  const added = [];
  const timer = new StepTimer({ addTracingTime: (ns) => added.push(ns) });
  for (let step = 0; step < 64_000; step++) {
    const started = timer.start();
    // A step that is timed seems to have begun 10 µs earlier.
    timer.stop(started && started - 0.01);
  }
  expect(added.length).toBeGreaterThan(900);
  expect(added.length).toBeLessThan(1100);
  const medianNs = added.sort((a, b) => a - b)[added.length >> 1];
  expect(medianNs / 64 / 10_000).toBeCloseTo(1, 0);
});
