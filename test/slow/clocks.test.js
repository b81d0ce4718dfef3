// The clock cases that need real seconds. They sleep nearly all the time, so they run side by side.
const { WAYS, runProgram } = require('../support/program');
const { UNIVERSAL, family, profiles } = require('../support/simulated/profiles');
const { steadyWork } = require('../support/simulated/steady-work');
const { expectBetween, expectTrueTimes } = require('../support/truth');

const steady = (way, driver, args) => runProgram(steadyWork, { way, driver, args, timeoutMs: 150_000 });

test.concurrent.each(WAYS)('through %s, a clock 100 ppm fast is under 5 µs off for 60 s', async (way) => {
  const result = await steady(way, { driftPpm: 100, deviationNs: 1000 }, { rounds: 121, pauseMs: 500 });
  expect(expectTrueTimes(result)).toBeLessThan(5000);
});

test.concurrent.each(WAYS)('through %s, a 32-bit counter wraps twice in 10 idle seconds', async (way) => {
  const driver = { ...profiles.h200, families: [family(UNIVERSAL, 1, 32)] };
  const result = await steady(way, driver, { rounds: 2, pauseMs: 10_000 });
  expect(expectTrueTimes(result)).toBeLessThan(10_000);
  expectBetween(result.zones, result.bounds);
});
