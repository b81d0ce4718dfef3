// What the layer adds to a dispatch at the detail 'dispatch': on the host, on the GPU, and with many threads.
const { availableParallelism } = require('node:os');
const { BATCH, elapsedNs, expectZones, interleave, plainAndTraced } = require('../support');

module.exports = async () => {
  const { plain, traced, tracer } = plainAndTraced('dispatch');

  function hostNs(gpu, collect) {
    const ns = elapsedNs(() => {
      gpu.begin();
      gpu.record({ dispatches: BATCH });
      gpu.end();
      gpu.submit();
    });
    gpu.wait();
    return (ns + elapsedNs(collect)) / BATCH;
  }
  const host = await interleave({
    plainNs: () => hostNs(plain, () => {}),
    tracedNs: () => hostNs(traced, () => expectZones(tracer.collect(), BATCH)),
  });

  const tiny = { dispatches: 1000, barriers: true };
  const gpu = await interleave({
    plainNs: () => plain.periodNs(tiny) / tiny.dispatches,
    twoEachNs: () => plain.periodNs({ ...tiny, timestamps: true }) / tiny.dispatches,
    tracedNs() {
      const ns = traced.periodNs(tiny);
      expectZones(tracer.collect(), tiny.dispatches);
      return ns / tiny.dispatches;
    },
  });

  const count = Math.min(8, availableParallelism());
  const recordNs = (device, threads) => () =>
    device.recordOnThreadsNs(threads, { dispatches: BATCH }) / BATCH;
  const threads = await interleave({
    plainOneNs: recordNs(plain, 1),
    plainManyNs: recordNs(plain, count),
    oneNs: recordNs(traced, 1),
    manyNs: recordNs(traced, count),
  });
  return { host, gpu, threads: { ...threads, count } };
};
