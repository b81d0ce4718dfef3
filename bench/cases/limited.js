// What the layer adds to a dispatch on the host under the option `overhead`.
const { BATCH, hostNsPerDispatch, interleave, plainAndTraced } = require('../support');
const { tracyTrial } = require('../tracy-client');

/** A turn is the mean of this many buffers, so that the few that are timed in detail count too. */
const BUFFERS = 50;

module.exports = async () => {
  const tracy = tracyTrial('dispatch', BATCH);
  const { plain, traced, tracer } = plainAndTraced('dispatch', { overhead: 2 });
  const meanNs = (gpu) => () => {
    let sumNs = 0;
    for (let i = 0; i < BUFFERS; i++) {
      sumNs += hostNsPerDispatch(gpu, tracer);
      const { count } =
        tracer
          .collect()
          .summary()
          .find(({ kind }) => kind === 'dispatch') ?? {};
      if (gpu === traced && count !== BATCH)
        throw new Error(`Expected ${BATCH} dispatches, but counted ${count}.`);
    }
    return sumNs / BUFFERS;
  };
  const figures = await interleave({ plainNs: meanNs(plain), tracedNs: meanNs(traced), ...tracy.trials }, 4);
  await tracy.end();
  return figures;
};
