// The host time of a zone from JavaScript, beside the same Vulkan calls from C++.
const { getHeapSpaceStatistics } = require('node:v8');
const { BATCH, Gpu, elapsedNs, expectZones, interleave, median, traceHandles } = require('../support');
const { tracyTrial } = require('../tracy-client');

const youngBytes = () =>
  getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_used_size;

module.exports = async () => {
  const tracy = tracyTrial('empty', BATCH);
  const gpu = new Gpu();
  const tracer = traceHandles(gpu);
  const options = { commandBuffer: gpu.commandBuffer };
  const parts = { record: [], submit: [], read: [], count: [] };

  /** With `reads`, it asks for the rows, as iterating over the batch would. */
  function round(zones, reads = false) {
    gpu.begin();
    const record = elapsedNs(() => {
      for (let i = 0; i < zones; i++) tracer.endZone(tracer.beginZone('zone', options));
    });
    gpu.end();
    let ownNs;
    const submit =
      elapsedNs(() =>
        tracer.submit(gpu.queue, [gpu.commandBuffer], () => void (ownNs = elapsedNs(() => gpu.submit()))),
      ) - ownNs;
    gpu.wait();
    // At once, so that this thread does the reading that would otherwise fall to the collector's.
    const read = elapsedNs(() => tracer.session.collect());
    const count = elapsedNs(() => {
      const batch = tracer.collect();
      expectZones(batch, zones);
      if (reads && batch.slices.length === 0) throw new Error('The batch has no rows.');
    });
    return { record, submit, read, count };
  }

  const figures = await interleave(
    {
      bareNs: () => gpu.bareZonesNs(BATCH) / BATCH,
      ...tracy.trials,
      // The tracer goes by whether the batch before was read, so each of these two first sets that.
      decodedNs() {
        round(1, true);
        return Object.values(round(BATCH, true)).reduce((sum, ns) => sum + ns) / BATCH;
      },
      zoneNs() {
        round(1);
        const times = Object.entries(round(BATCH));
        for (const [part, ns] of times) parts[part].push(ns / BATCH);
        return times.reduce((sum, [, ns]) => sum + ns, 0) / BATCH;
      },
    },
    4,
  );
  await tracy.end();

  const allocated = (zones) =>
    median(Array.from({ length: 15 }, () => -youngBytes() + (round(zones), youngBytes())));
  return {
    ...figures,
    device: gpu.name,
    isCpu: gpu.isCpu,
    memoryBytes: gpu.memoryBytes,
    parts: Object.fromEntries(Object.entries(parts).map(([part, all]) => [part, median(all)])),
    heapBytes: Math.max(0, allocated(2 * BATCH) - allocated(BATCH)) / BATCH,
  };
};
