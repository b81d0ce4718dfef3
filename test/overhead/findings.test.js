// The findings of a trace in which a limit on the overhead left most work untimed. Its times are chosen.
const path = require('node:path');
const { ns } = require('../support/outputs/host-trace');
const { writeTrace } = require('../support/outputs/trace-writer');
const { runCli, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const [FRAMES, SLOW_FRAME, TIMESTAMP_MS] = [40, 22, 0.5];
const BLUR = { name: 'blur', ms: 1, groups: [1, 1, 1] };
const COPY = { name: 'copyBuffer', kind: 'copy', ms: 1, attributes: { bytes: 2 ** 20 } };

/** Every fourth frame is timed in detail. It holds two blurs and a copy, and so does every other but the slow one. */
async function findingsOf(slow, isSlowTimed = false) {
  const file = writeTrace(path.join(directory, 'sampled.gputrace'), (add) => {
    const app = add({ timestampCost: ns(TIMESTAMP_MS) });
    for (let frame = 1; frame <= FRAMES; frame++) {
      const start = ns(20 * frame);
      const isTimed = frame === SLOW_FRAME ? isSlowTimed : frame % 4 === 1;
      let end = start;
      const zones = (frame === SLOW_FRAME ? slow : [BLUR, BLUR]).concat(COPY).map(({ ms, ...zone }) => {
        const from = end;
        end += ns(ms + (isTimed && !zone.kind ? TIMESTAMP_MS : 0));
        return isTimed ? { ...zone, start: from, end } : zone;
      });
      app.frame(start - 1);
      app.submit({ start, end, zones, chance: 250_000, cost: { timestamps: isTimed ? zones.length : 1 } });
    }
    app.frame(ns(20 * FRAMES + 20));
  });
  const { stdout } = await runCli(['report', '--format=json', '--frame-budget=19ms', file]);
  const { findings } = JSON.parse(stdout);
  return {
    slowFrame: findings.find(({ type }) => type === 'slowFrame'),
    copies: findings.find(({ type }) => type === 'copies'),
  };
}

test.each([false, true])('a slow frame is put down to its added runs. It is timed: %s', async (isTimed) => {
  const { slowFrame } = await findingsOf(Array(24).fill(BLUR), isTimed);
  expect(slowFrame).toMatchObject({ frame: SLOW_FRAME, gpuNs: ns(25), estimated: true });
  expect(slowFrame.extras).toMatchObject([
    { name: 'blur', count: 24, totalNs: ns(24), typicalCount: 2, typicalNs: ns(2) },
  ]);
  expect(slowFrame.message).toContain(`for ${isTimed ? '' : 'about '}24.0 ms in 24 runs`);
});

test('a slow run that was not timed is put down to its submission, and to no kernel', async () => {
  const { slowFrame } = await findingsOf([BLUR, { ...BLUR, ms: 23 }]);
  expect(slowFrame.extras).toMatchObject([{ name: 'submit', totalNs: ns(22), estimated: true }]);
});

test('all copies are counted with their bytes, and their time is an estimate', async () => {
  const { copies } = await findingsOf([BLUR]);
  expect(copies.copies).toMatchObject([
    { count: FRAMES, timed: FRAMES / 4, bytes: FRAMES * 2 ** 20, totalNs: ns(FRAMES) },
  ]);
  expect(copies.message).toContain('in about 40.0 ms');
});
