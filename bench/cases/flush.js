// One tiny dispatch, submitted and waited for: by a bare fence, and by the tracer.
const { expectZones, interleave, nowNs, plainAndTraced } = require('../support');

const REPEATS = 200;

module.exports = () => {
  const { plain, traced, tracer } = plainAndTraced('submit');
  for (const gpu of [plain, traced]) {
    gpu.begin();
    gpu.record({ dispatches: 1 });
    gpu.end();
  }
  // The two devices take turns in runs, because the GPU takes long to change from one to the other.
  const mean = (run) => async () => {
    await run(5);
    const start = nowNs();
    await run(REPEATS);
    return (nowNs() - start) / REPEATS;
  };
  return interleave(
    {
      fenceNs: mean((count) => {
        while (count--) plain.submitAndWaitForFence();
      }),
      syncNs: mean((count) => {
        while (count--) {
          traced.submit();
          expectZones(tracer.flushSync(), 1);
        }
      }),
      asyncNs: mean(async (count) => {
        while (count--) {
          traced.submit();
          expectZones(await tracer.flush(), 1);
        }
      }),
    },
    2.5,
  );
};
