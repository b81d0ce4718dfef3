// Drivers whose timestamps do not mean what they seem to.
const { runProgram } = require('../../support/program');
const { durations } = require('../../support/truth');
const { lavapipe } = require('../../support/drivers');

const [APPLE, ARM] = [0x106b, 0x13b5];

function scene({ open }, detail) {
  const { gpu, finish } = open({ detail });
  gpu.run((commands) =>
    commands
      .dispatch(1)
      .beginLabel('around')
      .rendering(() => commands.draw(3).beginLabel('inside').draw(6).endLabel())
      .endLabel(),
  );
  return finish();
}

test.each([
  ['a simulated GPU of Arm', () => ({ driver: { vendor: ARM } })],
  ['lavapipe', () => ({ env: lavapipe() })],
])('on %s, which draws in tiles, a pass is timed and nothing inside it', async (_, options) => {
  const { zones, stats } = await runProgram(scene, { ...options(), args: 'draw' });
  expect(zones.filter(({ kind }) => kind !== 'barrier').map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    'dispatch kernel',
    'renderPass triangle',
    'label around',
    'submit submit',
  ]);
  expect(stats).toMatchObject({
    dropped: 3,
    warnings: [expect.stringMatching(/tile by tile, so single draws cannot be timed/)],
  });
});

test('a zone inside a pass there does not spoil a measurement', async () => {
  const { overriddenDuration } = await runProgram(
    async ({ open, require }) => {
      const { gpu, tracer, finish } = open();
      const draw = (commands) => commands.rendering(() => commands.zone('inside', () => commands.draw(2000)));
      return finish(await require('../../dist/bench').gpuTimed(tracer, () => gpu.run(draw))());
    },
    { driver: { vendor: ARM } },
  );
  expect(overriddenDuration).toBe(0.002);
});

test("on Apple's GPUs the detail is capped at submit, with a warning for whoever asks for more", async () => {
  const run = (detail) => runProgram(scene, { driver: { vendor: APPLE }, args: detail });
  const [fine, coarse] = [await run('dispatch'), await run('submit')];
  for (const { zones } of [fine, coarse]) expect(durations(zones)).toEqual([['submit', 10]]);
  expect(fine.stats.warnings).toEqual([
    expect.stringMatching(/^Only whole submissions are timed on .*Metal/),
  ]);
  expect(coarse.stats.warnings).toEqual([]);
});

test.each(['layer', 'handles'])(
  'through %s, the first zone in a command buffer there gives a warning too',
  async (way) => {
    const { stats } = await runProgram(
      ({ open }) => {
        const { gpu, finish } = open();
        gpu.run((commands) => commands.timed('first', 10).timed('second', 20));
        return finish();
      },
      { way, driver: { vendor: APPLE } },
    );
    expect(stats.warnings).toEqual([expect.stringContaining('only if it holds the whole buffer')]);
  },
);

test.each([
  [1, 41.667, 0],
  [41.667, 1, 0],
  [52.0833, 50, 0],
  [1, 41.667, 4],
])(
  'a period of %d for %d is measured before the first zone is given, after %i failed calibrations',
  async (reportedPeriod, period, failCalibrations) => {
    const { zones, stats } = await runProgram(
      async ({ open }) => {
        const { gpu, tracer, finish } = open();
        gpu.run((commands) => commands.timed('first', 1e6));
        return finish({ zones: [...tracer.flushSync()] });
      },
      { driver: { period, reportedPeriod, failCalibrations } },
    );
    expect(durations(zones)).toEqual([['first', expect.closeTo(1e6, -3)]]);
    expect(stats.warnings).toEqual([
      expect.stringContaining('reports a wrong timestamp period, so it is measured'),
    ]);
  },
);
