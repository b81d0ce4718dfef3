// Seeded series of times, with the faults of real ones.

// Under jest, each use of a global is slow.
const { PI, cos, exp, imul, log, round, sqrt } = Math;

function random(seed) {
  const uniform = () => ((seed = (imul(seed, 1664525) + 1013904223) >>> 0) + 0.5) / 2 ** 32;
  const normal = () => sqrt(-2 * log(uniform())) * cos(2 * PI * uniform());
  return { uniform, normal };
}

/**
 * `jitter` is new in each sample. `wander` is as large, but keeps the share `memory` of itself from one to the next.
 * `spikes` is the chance of a sample ten times as long, and `stepNs` the step of the timer.
 */
function series(
  { uniform, normal },
  ns,
  { count = 500, jitter = 0, wander = 0, memory = 0, spikes = 0, stepNs = 1 },
) {
  let slow = normal();
  return Array.from({ length: count }, () => {
    slow = memory * slow + sqrt(1 - memory ** 2) * normal();
    const time = ns * exp(jitter * normal() + wander * slow) * (uniform() < spikes ? 10 : 1);
    return round(time / stepNs) * stepNs;
  });
}

const measurement = (samplesNs, fields) => ({
  version: 1,
  name: 'work',
  device: 'GPU',
  driver: '1.0',
  samplesNs,
  warnings: [],
  ...fields,
});

module.exports = { measurement, random, series };
