// The net time of short dispatches, beside the time that each takes in a chain without timestamps.
const { interleave, plainAndTraced } = require('../support');

const WANTED_NS = [2500, 5000, 18_000];
const DISPATCHES = 200;

module.exports = async () => {
  const { plain, traced, tracer } = plainAndTraced('dispatch');
  const workOf = (rounds) => ({ dispatches: DISPATCHES, barriers: true, rounds });
  const untracedNs = (rounds) => plain.periodNs(workOf(rounds)) / DISPATCHES;
  const { baseNs, longNs } = await interleave(
    { baseNs: () => untracedNs(0), longNs: () => untracedNs(1000) },
    0.3,
  );

  const figures = [];
  for (const wantedNs of WANTED_NS) {
    const rounds = Math.max(1, Math.round((1000 * (wantedNs - baseNs)) / (longNs - baseNs)));
    const meanOf = (key) => () => {
      traced.periodNs(workOf(rounds));
      const row = tracer
        .collect()
        .summary()
        .find(({ kind }) => kind === 'dispatch');
      return row[key] / row.count;
    };
    figures.push(
      await interleave(
        { plainNs: () => untracedNs(rounds), netNs: meanOf('netNs'), rawNs: meanOf('totalNs') },
        0.5,
      ),
    );
  }
  return figures;
};
