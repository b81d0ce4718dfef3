// The advice and the counts of WebGPU programs with planted waste, on whichever driver is given.
const fs = require('node:fs');
const path = require('node:path');
const { root, runCli } = require('./process');
const { traceRun } = require('./run/run');

const PROGRAM = path.join(__dirname, 'waste.mjs');
const [SLOW, FAST] = ['slow', 'fast'].map((name) => path.join(root, `examples/start/${name}.mjs`));
const WASTE = ['rebuilt', 'leak', 'repeatedUpload', 'roundTrip', 'smallWorkgroup', 'tinyDispatches'];

const lineOf = (file, pattern) =>
  1 +
  fs
    .readFileSync(file, 'utf8')
    .split('\n')
    .findIndex((line) => pattern.test(line));
const markedLine = (name) => lineOf(PROGRAM, new RegExp(`[;,] // (\\w+ )?${name}\\b`));

function suiteOf(driver, api) {
  const trace = (...args) => traceWith([], ...args);
  async function traceWith(flags, ...args) {
    const run = await traceRun([process.execPath, '--expose-gc', ...args], {
      flags: [`--api=${api}`, ...flags],
      env: driver(),
      driver: false,
    });
    expect(run.status).toBe(0);
    const report = await run.report();
    return { ...run, ...report, waste: report.advice.filter(({ type }) => WASTE.includes(type)) };
  }

  test('the five mistakes of the example are on one screen, with their lines', async () => {
    const { waste, stderr, counts, advice } = await trace(SLOW);
    expect(Object.fromEntries(waste.map(({ type, message, line }) => [type, [message, line]]))).toEqual({
      smallWorkgroup: ['blur runs in workgroups of 1 invocation', lineOf(SLOW, /dispatchWorkgroups/)],
      rebuilt: ['40 pipelines built, 1 of them distinct', lineOf(SLOW, /createComputePipeline/)],
      leak: ['40 "image" buffers are never destroyed', lineOf(SLOW, /'image'/)],
      repeatedUpload: ['"weights" uploaded 40 times with the same bytes', lineOf(SLOW, /writeBuffer/)],
      roundTrip: ['40 round trips: each submit waits for "pixel"', lineOf(SLOW, /mapAsync/)],
    });
    const gainsNs = advice.map(({ gainNs = 0 }) => gainNs);
    expect(gainsNs).toEqual(gainsNs.toSorted((a, b) => b - a));
    const screen = stderr.slice(stderr.search(/^[\d.]+ m?s {3}/m));
    for (const { line } of waste) expect(screen).toContain(`slow.mjs:${line}\n`);
    expect(screen.split('\n').length).toBeLessThanOrEqual(24);
    expect(screen).not.toMatch(/^.{101}|\bvk[A-Z]|fillBuffer/m);
    expect(counts).toEqual({
      ...{
        submits: 40,
        dispatches: 40,
        draws: 0,
        invocations: 40 << 15,
        pipelines: 40,
        buffers: 42,
        textures: 0,
      },
      ...{ bytesUploaded: 160 << 20, bytesReadBack: 160, roundTrips: 40, peakBytes: (9 << 20) + 4 },
      ...{ perFrame: null, frames: [] },
    });
  });

  test('the mended example has none, and gives the same result', async () => {
    const [slow, fast] = [await trace(SLOW), await trace(FAST)];
    expect([fast.waste, fast.stdout]).toEqual([[], slow.stdout]);
    const grown = await runCli(['diff', '--counts', fast.trace, slow.trace]);
    expect(grown.status).toBe(1);
    expect(grown.stdout).toMatch(
      new RegExp(`^buffers +grew +3 +42 +image 1 → 40 \\(slow.mjs:${lineOf(SLOW, /'image'/)}\\)`, 'm'),
    );
    expect(await runCli(['diff', '--counts', slow.trace, fast.trace])).toMatchObject({
      status: 0,
      stderr: '',
    });
  });

  test.each([
    ['bindGroups', 'rebuilt', '41 bind groups built, 1 of them distinct'],
    ['manyBindGroups', 'rebuilt', /^about (19|20|21),000 bind groups built again/, 'bindGroups'],
    ['modules', 'rebuilt', '41 shader modules built, 1 of them distinct: "again"'],
    ['asyncPipelines', 'rebuilt', '41 pipelines built, 1 of them distinct'],
    ['textureLeak', 'leak', '40 "tile #" textures are never destroyed'],
    ['unlabelledLeak', 'leak', '40 buffers are never destroyed'],
    ['collected', 'leak', '16 "lost" buffers are never destroyed'],
    ['textureUpload', 'repeatedUpload', '"image" uploaded 40 times with the same bytes'],
    ['waits', 'roundTrip', '200 round trips'],
    ['worksBetweenWaits', 'roundTrip', '40 round trips'],
    ['freshViews', 'rebuilt', '41 bind groups built, 2 of them distinct'],
    ['tiny', 'tinyDispatches', '8,000 dispatches too small to fill a GPU: add'],
    ['smallOverride', 'smallWorkgroup', 'add runs in workgroups of 2 invocations'],
  ])('%s is found, and nothing else', async (name, type, message, marked = name) => {
    const { waste } = await trace(PROGRAM, name);
    expect(waste).toMatchObject([
      {
        type,
        message: expect.stringMatching(message),
        file: expect.stringMatching(/waste\.mjs$/),
        line: markedLine(marked),
      },
    ]);
  });

  test('the newest part of a trace still has the labels of its calls', async () => {
    const { waste, warnings } = await traceWith(['--max-size=64kB', '--keep=newest'], PROGRAM, 'endless');
    expect(warnings.join()).not.toContain('damaged');
    expect(waste).toContainEqual(expect.objectContaining({ type: 'leak', label: 'pile' }));
  });

  test("Dawn's own dispatches are not counted", async () => {
    expect((await trace(PROGRAM, 'indirect')).counts).toMatchObject({ dispatches: 250, invocations: 0 });
  });

  test('--by caller tells the calls of a helper apart', async () => {
    const { trace: file } = await traceWith(['--stacks'], PROGRAM, 'callers');
    const { zones } = JSON.parse((await runCli(['report', file, '--by=caller', '--format=json'])).stdout);
    expect(Object.fromEntries(zones.map(({ name, count }) => [name, count]))).toMatchObject({
      [`waste.mjs:${markedLine('twice')}`]: 2,
      [`waste.mjs:${markedLine('once')}`]: 1,
    });
  });

  test.each([
    'oneWordChanges',
    'changesLate',
    'manyTargets',
    'deviceForEachJob',
    'pipelined',
    'oneAhead',
    'indirect',
    'otherParts',
    'variants',
    'destroyedLater',
    'keptByBindGroups',
    'paced',
  ])('%s is no waste', async (name) => {
    const { waste, counts } = await trace(PROGRAM, name);
    expect([waste, counts.submits >= 20]).toEqual([[], true]);
  });
}

/** `driver()` returns the environment that selects it. */
function wasteSuite(driver) {
  describe.each(['vulkan', 'webgpu'])('by --api %s', (api) => suiteOf(driver, api));

  test('each frame has its counts, and traces of other lengths are compared by a typical frame', async () => {
    const traceOf = (...args) =>
      traceRun([process.execPath, PROGRAM, 'frames', ...args], { env: driver(), driver: false });
    const [short, long, more] = [await traceOf('3', '5'), await traceOf('9', '5'), await traceOf('6', '6')];
    const { counts } = await short.report();
    const ALIVE = (1 << 20) + 4 * (8 * 4 + 4 * 2);
    const typical = {
      ...{
        submits: 2,
        dispatches: 2,
        draws: 25,
        invocations: 2 * 256 * 64,
        pipelines: 0,
        buffers: 1,
        textures: 0,
      },
      ...{ bytesUploaded: 16, bytesReadBack: 0, roundTrips: 0, peakBytes: ALIVE + 256 },
    };
    expect(counts).toMatchObject({
      draws: 75,
      pipelines: 2,
      textures: 1,
      peakBytes: ALIVE + 4096,
      perFrame: typical,
    });
    expect(counts.frames).toMatchObject([
      { ...typical, frame: 1 },
      { ...typical, frame: 2, peakBytes: ALIVE + 4096 },
      { ...typical, frame: 3 },
    ]);
    expect(await runCli(['diff', '--counts', short.trace, long.trace])).toMatchObject({ status: 0 });
    expect(await runCli(['diff', '--counts', '--per=program', short.trace, long.trace])).toMatchObject({
      status: 1,
    });
    const { status, stdout } = await runCli(['diff', '--counts', '--format=json', short.trace, more.trace]);
    expect([status, JSON.parse(stdout).counts.filter(({ verdict }) => verdict !== 'same')]).toMatchObject([
      1,
      [
        {
          name: 'draws',
          before: [25, 25],
          after: [26, 26],
          where: [{ name: 'scene', line: `waste.mjs:${markedLine('frames')}` }],
        },
      ],
    ]);
  });
}

module.exports = { wasteSuite };
