// Ticks become the right host times on every kind of clock, sound or faulty.
const { steadyWork } = require('../../support/simulated/steady-work');
const { WAYS, runProgram } = require('../../support/program');
const { UNIVERSAL, family, profiles } = require('../../support/simulated/profiles');
const { durations, expectBetween, expectTrueTimes } = require('../../support/truth');

const bits = (validBits) => ({ families: [family(UNIVERSAL, 1, validBits)] });

/** Runs one zone of `ns` that starts exactly when the counter reads `ticks`. */
async function zoneAtTicks({ open, sim, now }, { ticks, ns }) {
  for (let leadNs = 200_000_000n; ; leadNs *= 2n) {
    const startAtNs = now() + leadNs;
    sim.set({ ticks: [ticks, startAtNs], startAtNs });
    const { gpu, finish } = open();
    gpu.run((commands) => commands.timed('work', ns));
    const result = await finish({ runs: sim.takeRuns() });
    // On a busy machine the submit may have come too late.
    if (result.runs[0].startNs === startAtNs) return result;
  }
}

describe.each(WAYS)('through %s', (way) => {
  const steady = (driver, args) => runProgram(steadyWork, { way, driver, args, simulatedClock: true });

  test('a 36-bit counter wraps inside a zone', async () => {
    const result = await runProgram(zoneAtTicks, {
      way,
      driver: { ...bits(36), period: 52.0833 },
      args: { ticks: 2n ** 36n - 100n, ns: 15_625 },
    });
    expect(durations(result.zones)).toEqual([['work', 15_625]]);
    expectTrueTimes(result);
  });

  test.each([2n ** 60n, 2n ** 64n - 500n])('1,000 ticks from %s are exactly 1,000 ns', async (ticks) => {
    const result = await runProgram(zoneAtTicks, { way, args: { ticks, ns: 1000 } });
    expect(durations(result.zones)).toEqual([['work', 1000]]);
    expectTrueTimes(result);
  });

  test.each([[['EXT']], [[]]])(
    'a narrow counter wraps several times while the queue is idle (calibration %j)',
    async (calibration) => {
      const result = await steady({ ...bits(28), calibration }, { rounds: 2, pauseMs: 700 });
      expectTrueTimes(result);
      expectBetween(result.zones, result.bounds);
    },
  );

  test.each(Object.keys(profiles))('%s: every zone lies within clockErrorNs of the truth', async (name) => {
    const result = await steady(profiles[name], { rounds: 60, pauseMs: 5 });
    expectTrueTimes(result);
    // The tracer sees the completion after the program does, and a wait can return sooner than a calibration is sure.
    const deviationNs = BigInt(profiles[name].deviationNs ?? 0);
    const bounds = result.bounds.map(({ beforeNs, afterNs }) => ({
      beforeNs,
      afterNs: afterNs + deviationNs,
    }));
    expectBetween(result.zones, bounds);
    expect(result.stats.queues[0].clock).toBe(name === 'mobile' ? 'estimated' : 'calibrated');
    expect(result.stats.warnings).toEqual([]);
  });

  test.each([100, -100])('a drift of %d ppm does not add up', async (driftPpm) => {
    const result = await steady({ driftPpm, deviationNs: 1000 }, { rounds: 20, pauseMs: 50 });
    expect(expectTrueTimes(result)).toBeLessThan(5000);
  });

  test('when maxDeviation rises and stays, retries are bounded and clockErrorNs grows', async () => {
    const result = await steady(
      { deviationNs: 1000 },
      { rounds: 30, pauseMs: 30, changes: { 5: { deviationNs: 50_000 } } },
    );
    expectTrueTimes(result);
    expect(result.errorsNs[4]).toBeLessThan(10_000);
    expect(result.errorsNs.at(-1)).toBeGreaterThan(2 * result.errorsNs[4]);
    // At most a handful of tries for a sample, and a sample every few milliseconds.
    expect(result.calibrations).toBeLessThan(result.elapsedMs + 100);
  });

  test.each([
    ['only MONOTONIC_RAW', { domains: ['raw'] }, 'calibrated'],
    ['only the KHR extension', { calibration: ['KHR'] }, 'calibrated'],
    ['no host domain', { domains: [] }, 'calibrated'],
    ['no calibration', { calibration: [] }, 'estimated'],
    ['calibration that fails', { failCalibrations: -1 }, 'estimated'],
  ])('with %s, zones lie between their submit and their completion', async (_, driver, clock) => {
    const result = await steady({ ...driver, driftPpm: 50 }, { rounds: 20, pauseMs: 2 });
    expectBetween(result.zones, result.bounds);
    expectTrueTimes(result);
    expect(result.stats.queues[0].clock).toBe(clock);
  });

  test.each([
    ['reads 0', { zeroCalibrations: -1 }],
    ['is a minute ahead of real queries', { calibrationSkewNs: 60e9 }],
    ['is a minute behind them', { calibrationSkewNs: -60e9 }],
  ])('calibration that %s is noticed, and host times are estimated', async (_, driver) => {
    const result = await steady(driver, { rounds: 10, pauseMs: 2 });
    expectBetween(result.zones, result.bounds);
    expectTrueTimes(result);
    expect(result.stats.queues[0].clock).toBe('estimated');
    expect(result.stats.warnings).toEqual([expect.stringContaining('estimated')]);
  });

  test('a first calibration that reads 0 spoils no zone', async () => {
    const result = await steady({ zeroCalibrations: 1 }, { rounds: 10, pauseMs: 2 });
    expectBetween(result.zones, result.bounds);
    expectTrueTimes(result);
  });

  test.each([[['EXT']], [[]]])(
    "zones after the GPU's clock restarts are at the right time (calibration %j)",
    async (calibration) => {
      const result = await steady(
        { calibration },
        { rounds: 20, pauseMs: 20, changes: { 10: { ticks: 1000 } } },
      );
      expectBetween(result.zones, result.bounds);
      expectTrueTimes(result);
      expect(result.stats.queues[0].clock).toBe(calibration.length > 0 ? 'calibrated' : 'estimated');
    },
  );

  test.each([64, 36])('an end that reads 0 is invalid, not a wrap of %d bits', async (validBits) => {
    const { zones, stats } = await runProgram(
      async ({ open, sim }, validBits) => {
        const { gpu, finish } = open();
        sim.set({ garbage: [2, BigInt.asUintN(validBits, 1291647708930166n), 0] });
        for (const tag of [1, 2, 3])
          gpu.run((commands) => commands.dispatch(5).timed(`${tag}`, 100, tag).dispatch(5));
        return finish();
      },
      { way, driver: bits(validBits), args: validBits },
    );
    expect(durations(zones)).toEqual([
      ['1', 100],
      ['3', 100],
    ]);
    expect(stats.invalid).toBe(1);
    expect(stats.queues[0].clock).toBe('calibrated');
  });

  test('a zone of garbage that opens a submission leaves the zones after it alone', async () => {
    const { zones, runs, stats } = await runProgram(
      ({ open, sim }) => {
        const { gpu, finish } = open();
        sim.set({ garbage: [2, 1291647708930166n, 0] });
        gpu.run((commands) => commands.timed('bad', 100, 2).dispatch(5, 3).timed('good', 200));
        return finish({ runs: sim.takeRuns().slice(2) });
      },
      { way },
    );
    expect(durations(zones)).toEqual([['good', 200]]);
    expectTrueTimes({ zones, runs, stats });
    expect(stats.invalid).toBe(1);
  });

  test('a zone whose begin equals its end is kept', async () => {
    const { zones } = await runProgram(
      ({ open }) => {
        const { gpu, finish } = open();
        gpu.run((commands) => commands.zone('empty', () => {}).timed('instant', 0));
        return finish();
      },
      { way },
    );
    expect(durations(zones)).toEqual([
      ['empty', 0],
      ['instant', 0],
    ]);
  });

  test.each([NaN, 0])('a period of %d is measured instead', async (reportedPeriod) => {
    const result = await steady({ period: 40, reportedPeriod }, { rounds: 10, pauseMs: 10, ns: 100_000 });
    expectTrueTimes(result);
    for (const zone of result.zones) expect(Math.abs(zone.durationNs - 100_000)).toBeLessThan(1000);
    expect(result.stats.warnings).toEqual([expect.stringContaining('period')]);
  });

  test('with no period and nothing to measure it by, no output holds NaN', async () => {
    const { zones, stats } = await steady(
      { period: 40, reportedPeriod: NaN, calibration: [] },
      { rounds: 3, pauseMs: 1 },
    );
    expect(zones).toEqual([]);
    expect(stats).toMatchObject({ dropped: 3, warnings: [expect.stringContaining('period')] });
    expect(stats.queues[0].clockErrorNs).not.toBeNaN();
  });
});
