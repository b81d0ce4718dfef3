// What the cases share. Each runs in a process of its own, and returns plain numbers.
const { createGpuTracer } = require('..');
const { Gpu } = require('../build/Release/bench.node');

/** Zones or dispatches in one command buffer. */
const BATCH = 10_000;

const nowNs = () => performance.now() * 1e6;

function elapsedNs(work) {
  const start = nowNs();
  work();
  return nowNs() - start;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Takes turns between the named trials, each of which returns a figure, so that drift reaches them all alike. Gives
 * the median of each, after dropping the first third as warm-up.
 */
async function interleave(trials, seconds = 1.5) {
  const figures = Object.fromEntries(Object.keys(trials).map((name) => [name, []]));
  const endNs = nowNs() + seconds * 1e9;
  for (let round = 0; round < 6 || nowNs() < endNs; round++) {
    for (const [name, trial] of Object.entries(trials)) figures[name].push(await trial());
  }
  return Object.fromEntries(
    Object.entries(figures).map(([name, all]) => [name, median(all.slice(all.length / 3))]),
  );
}

/** Two devices on the same GPU: one that was made before the layer was turned on, and one after. */
function plainAndTraced(detail, options) {
  const plain = new Gpu();
  const tracer = createGpuTracer({ detail, ...options });
  return { plain, tracer, traced: new Gpu() };
}

/** A tracer on a device's own handles. */
function traceHandles(gpu) {
  const { instance, physicalDevice, device, queue, calibrated: calibratedTimestamps } = gpu;
  const queues = [{ queue, family: 0 }];
  return createGpuTracer({
    vulkan: { instance, physicalDevice, device, queues, hostQueryReset: true, calibratedTimestamps },
  });
}

/** The host time of recording and submitting a dispatch, and of whatever the layer does for it. */
function hostNsPerDispatch(gpu, tracer) {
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

/** A benchmark that loses zones measures nothing. */
function expectZones(batch, least) {
  if (batch.length < least || batch.dropped > 0) {
    throw new Error(`Expected ${least} zones, but got ${batch.length} and lost ${batch.dropped}.`);
  }
}

module.exports = {
  BATCH,
  Gpu,
  elapsedNs,
  expectZones,
  hostNsPerDispatch,
  interleave,
  median,
  nowNs,
  plainAndTraced,
  traceHandles,
};
