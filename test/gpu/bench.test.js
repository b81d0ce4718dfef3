// The cache flush and the probe on this machine's own GPU, which needs a cache of at least 4 MiB.
const { benchWebGpuSuite, runBenchScenario } = require('../support/bench-webgpu-suite');

benchWebGpuSuite(() => ({}));

test('a cold cache slows data that fits it, and a plain streaming kernel comes near the peak', async () => {
  const { warm, cold, large } = await runBenchScenario('caches');
  expect(cold.medianNs).toBeGreaterThan(1.05 * warm.medianNs);
  expect(large.shareOfPeak.gbPerSecond).toBeGreaterThan(0.6);
  // Half of its bytes are writes, and a large cache may still hold those when the kernel ends.
  expect(large.shareOfPeak.gbPerSecond).toBeLessThan(2);
});
