// The GPU time of dispatches with no barrier between them, at a detail that should let them overlap.
const { expectZones, interleave, plainAndTraced } = require('../support');

module.exports = (detail) => {
  const { plain, traced, tracer } = plainAndTraced(detail);
  const work = { dispatches: 1000 };
  return interleave({
    plainNs: () => plain.periodNs(work),
    tracedNs() {
      const ns = traced.periodNs(work);
      expectZones(tracer.collect(), 3);
      return ns;
    },
  });
};
