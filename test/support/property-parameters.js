/** The parameters of fast-check. The seed is fixed; PROPERTY_SEED and PROPERTY_RUNS search further. */
function parameters(numRuns) {
  return {
    seed: Number(process.env.PROPERTY_SEED ?? 1),
    numRuns: Number(process.env.PROPERTY_RUNS ?? numRuns),
  };
}

module.exports = { parameters };
