// The clock mapping alone, on made-up time: hours pass in a moment, which the simulated driver cannot do.
const fc = require('fast-check');
const { QueueClock } = require('../../../dist/decode/clock/queue-clock');
const { parameters } = require('../../support/property-parameters');

const share = fc.noBias(fc.nat(1000)).map((n) => n / 1000);
/** From a nanosecond to `10 ** digits`, with each magnitude as likely as the next. */
const spread = (digits) => share.map((n) => Math.round(10 ** (n * digits)));

const hardware = fc.record({
  period: fc.constantFrom(1, 10, 40, 52.0833, 1000),
  validBits: fc.constantFrom(32, 36, 48, 64),
  firstTicks: fc.noBias(fc.bigUint64Array({ minLength: 1, maxLength: 1 })).map(([ticks]) => ticks),
  driftPpm: fc.integer({ min: -150, max: 150 }),
  calibrates: fc.constantFrom(true, true, false),
});

const submission = fc.record({
  idleNs: spread(12.5),
  latencyNs: spread(7),
  workNs: spread(9),
  // No host sees a fence in less than a microsecond.
  noticeNs: spread(7).map((ns) => ns + 1000),
  sample: fc.option(fc.record({ errorNs: spread(5), at: share }), { freq: 4 }),
});

/** Plays the submissions to a clock, and returns the true and the mapped times of each. */
function play({ period, validBits, firstTicks, driftPpm, calibrates }, submissions) {
  const elapsedTicks = (ns) => Math.floor((ns * (1 + driftPpm / 1e6)) / period);
  const ticksAt = (ns) => BigInt.asUintN(validBits, firstTicks + BigInt(elapsedTicks(ns)));
  const stats = { device: 'GPU', clock: 'estimated', clockErrorNs: 0 };
  const warnings = [];
  const clock = new QueueClock(period, validBits, stats, (text) => warnings.push(text));
  let nowNs = 1000;
  const calibrate = ({ errorNs, at }) => {
    if (!calibrates) return;
    clock.addSample({ ticks: ticksAt(nowNs + 2 * errorNs * at), hostNs: nowNs + errorNs, errorNs });
    nowNs += 2 * errorNs;
  };

  calibrate({ errorNs: 3000, at: 0.5 });
  const placed = submissions.map(({ idleNs, latencyNs, workNs, noticeNs, sample }) => {
    const submitNs = nowNs + idleNs;
    const [startNs, endNs] = [submitNs + latencyNs, submitNs + latencyNs + workNs];
    const completeNs = (nowNs = endNs + noticeNs);
    if (sample) calibrate(sample);
    const spanTicks = elapsedTicks(endNs) - elapsedTicks(startNs);
    const reason = clock.place({ baseTicks: ticksAt(startNs), spanTicks, submitNs, completeNs });
    const mapped = { startNs: clock.startNs, endNs: clock.startNs + Math.round(spanTicks * clock.nsPerTick) };
    return { reason, submitNs, startNs, endNs, completeNs, mapped, clockErrorNs: stats.clockErrorNs };
  });
  return { placed, warnings };
}

test('on any healthy clock, work lies within clockErrorNs of the truth, and between submit and completion', () => {
  const submissions = fc.array(submission, { minLength: 1, maxLength: 40, size: 'max' });
  const property = fc.property(hardware, submissions, (gpu, work) => {
    const { placed, warnings } = play(gpu, work);
    const wrong = placed.filter(
      ({ reason, submitNs, startNs, endNs, completeNs, mapped, clockErrorNs }) =>
        reason !== 0 ||
        Math.max(Math.abs(mapped.startNs - startNs), Math.abs(mapped.endNs - endNs)) > clockErrorNs ||
        mapped.startNs < submitNs ||
        mapped.endNs > completeNs + Math.ceil(gpu.period),
    );
    expect({ wrong: wrong.slice(0, 1), warnings }).toEqual({ wrong: [], warnings: [] });
  });
  fc.assert(property, parameters(1000));
});

test('an hour of back-to-back work on a clock 100 ppm fast gathers no error', () => {
  const gpu = { period: 1, validBits: 64, firstTicks: 2n ** 60n, driftPpm: 100, calibrates: true };
  const work = Array.from({ length: 36_000 }, (_, i) => ({
    idleNs: 0,
    latencyNs: 0,
    workNs: 1e8,
    noticeNs: 0,
    sample: { errorNs: 1000, at: (i * 0.618) % 1 },
  }));
  const { placed } = play(gpu, work);
  const { mapped, endNs, clockErrorNs } = placed.at(-1);
  expect(Math.abs(mapped.endNs - endNs)).toBeLessThanOrEqual(clockErrorNs);
  expect(clockErrorNs).toBeLessThan(5000);
});
