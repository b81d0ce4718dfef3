// What the layer adds to a dispatch at the detail 'dispatch': on the host, on the GPU, and with many threads.
const { availableParallelism } = require('node:os');
const { BATCH, expectZones, hostNsPerDispatch, interleave, plainAndTraced } = require('../support');
const { tracyTrial } = require('../tracy-client');

module.exports = async () => {
  const tracy = tracyTrial('dispatch', BATCH);
  const { plain, traced, tracer } = plainAndTraced('dispatch');

  const host = await interleave(
    {
      plainNs: () => hostNsPerDispatch(plain, tracer),
      bareNs: () => plain.bareTimedDispatchesNs(BATCH) / BATCH,
      ...tracy.trials,
      tracedNs() {
        const ns = hostNsPerDispatch(traced, tracer);
        expectZones(tracer.collect(), BATCH);
        return ns;
      },
    },
    3,
  );
  await tracy.end();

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
