// Faults of the clock that show only after seconds. The host's clock is simulated, so the pauses take no real time.
const { WAYS, runProgram } = require('../../support/program');
const { UNIVERSAL, family, profiles } = require('../../support/simulated/profiles');
const { steadyWork } = require('../../support/simulated/steady-work');
const { expectBetween, expectTrueTimes } = require('../../support/truth');

/** The time from the first piece of work to the last, by the driver's own account. */
const secondsOf = ({ runs }) => Number(runs.at(-1).startNs - runs[0].startNs) / 1e9;

describe.each(WAYS)('through %s', (way) => {
  const steady = (driver, args) => runProgram(steadyWork, { way, driver, args, simulatedClock: true });

  test('a clock 100 ppm fast is under 5 µs off for 60 s', async () => {
    const result = await steady({ driftPpm: 100, deviationNs: 1000 }, { rounds: 121, pauseMs: 500 });
    expect(secondsOf(result)).toBeGreaterThan(60);
    expect(expectTrueTimes(result)).toBeLessThan(5000);
  });

  test('a 32-bit counter wraps twice in 10 idle seconds', async () => {
    const driver = { ...profiles.h200, families: [family(UNIVERSAL, 1, 32)] };
    const result = await steady(driver, { rounds: 2, pauseMs: 10_000 });
    expect(secondsOf(result)).toBeGreaterThan(10);
    expect(expectTrueTimes(result)).toBeLessThan(10_000);
    expectBetween(result.zones, result.bounds);
    expect(result.stats).toMatchObject({ queues: [{ clock: 'calibrated' }], warnings: [] });
  });
});
