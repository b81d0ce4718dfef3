// What the layer adds to a dispatch at the detail 'dispatch': on the host, on the GPU, and with many threads.
const { availableParallelism } = require('node:os');
const { BATCH, elapsedNs, expectZones, interleave, plainAndTraced } = require('../support');

module.exports = async () => {
  const { plain, traced, tracer } = plainAndTraced('dispatch');

  function hostNs(gpu) {
    gpu.begin();
    const ns = elapsedNs(() => {
      gpu.record({ dispatches: BATCH });
      gpu.end();
      gpu.submit();
    });
    gpu.wait();
    // The layer's part ends with the records. Decoding them is the reader's, which under `run` is another process.
    return (ns + elapsedNs(() => tracer.session.collect())) / BATCH;
  }
  const host = await interleave(
    {
      plainNs: () => hostNs(plain),
      tracedNs() {
        const ns = hostNs(traced);
        expectZones(tracer.collect(), BATCH);
        return ns;
      },
    },
    3,
  );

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
