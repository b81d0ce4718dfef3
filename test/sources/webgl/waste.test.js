// The advice on WebGL's stalls and waste, with timer queries and without.
const { runCli } = require('../../support/process');
const { lineOf, useWebglPages } = require('../../support/webgl/run');

const { traced } = useWebglPages();
const WASTE = /blockingCall|lateCompile|leak|rebuilt|repeated|roundTrip/;
/** With this, the extension is gone. */
const NO_TIMER = ['--browser-arg=--disable-gl-extensions=GL_EXT_disjoint_timer_query'];

function expectAllWaste(advice) {
  const at = (comment) => ({
    file: expect.stringMatching(/waste\.mjs$/),
    line: lineOf('waste.mjs', comment),
  });
  const expected = [
    ['blockingCall', /^readPixels stops the script .* 39 calls$/, at('// picking')],
    ['blockingCall', /^getError stops the script .* 390 calls$/, at('// checking')],
    ['lateCompile', /^4 programs compiled and linked in a frame, late \d+ the longest$/],
    [
      'leak',
      /^40 textures are never destroyed$/,
      { bytes: 40 * 4 * (128 ** 2 + 64 ** 2), ...at('// leaked texture') },
    ],
    ['leak', /^40 buffers are never destroyed$/, { bytes: 40 * 4096, ...at('// leaked buffer') }],
    ['repeatedDraws', /^200 draws of one geometry and material in a pass: sprite$/],
    ['repeatedUpload', /^256 KiB uploaded 40 times with the same bytes/, at('// same picture')],
    ['repeatedUpload', /^128 KiB uploaded 40 times with the same bytes/, at('// same bytes')],
  ].map(([type, message, more]) =>
    expect.objectContaining({ type, message: expect.stringMatching(message), ...more }),
  );
  const waste = advice.filter(({ type }) => WASTE.test(type));
  expect(waste).toEqual(expect.arrayContaining(expected));
  expect(waste).toHaveLength(expected.length);
}

test('each kind of waste is found with its line, the mended page has none, and their counts differ', async () => {
  const [wasteful, mended] = [
    await traced(['waste.mjs', 'wasteful']),
    await traced(['waste.mjs', 'wasteful', { isMended: true }]),
  ];
  expectAllWaste(wasteful.advice);
  // The page draws after its callback has returned. Its calls are still no part of the wait for the display.
  expect(wasteful.findings.find(({ type }) => type === 'causes').timesNs.readback).toBeGreaterThan(5e6);
  expect(mended.advice.filter(({ type }) => WASTE.test(type))).toEqual([]);
  expect(wasteful.counts.perFrame).toMatchObject({
    submits: 1,
    draws: 200,
    textures: 1,
    roundTrips: 1,
    bytesReadBack: 4,
  });
  const diff = await runCli(['diff', '--counts', mended.trace, wasteful.trace]);
  expect([diff.status, diff.stdout]).toEqual([1, expect.stringMatching(/draws +grew +40 +8,000/)]);
});

test('without the extension, the counts, the frames and the advice are there, and the screen says what is not', async () => {
  const { zones, counts, advice, stderr, trace } = await traced(['waste.mjs', 'wasteful'], {
    flags: NO_TIMER,
  });
  expect([zones, counts.draws, counts.frames.length]).toEqual([[], 8000, 40]);
  expectAllWaste(advice);
  expect(stderr).toMatch(/40 frames: median.*readPixels stops.*draws 200.*gives WebGL no timer queries/s);
  expect(await runCli(['diff', '--counts', trace, trace])).toMatchObject({ status: 0 });
});
