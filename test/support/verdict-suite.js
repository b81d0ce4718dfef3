// Programs with a planted cause, on whichever driver is given. Each knows by its own clock what its time went to.
const path = require('node:path');
const { traceRun } = require('./run/run');

const PROGRAM = path.join(__dirname, 'stalls.mjs');

function verdictSuite(driver) {
  async function trace(planted, flags = ['--cpu']) {
    const run = await traceRun([process.execPath, PROGRAM, ...planted.split(' ')], {
      flags,
      env: driver(),
      driver: false,
    });
    expect(run.status).toBe(0);
    const { findings, counters, warnings } = await run.report();
    expect(warnings).toEqual([]);
    const found = Object.fromEntries(findings.map((finding) => [finding.type, finding]));
    const shareOf = (cause) => found.causes.timesNs[cause] / found.causes.spanNs;
    return { ...run, ...found, counters, shareOf, measured: JSON.parse(run.stdout) };
  }

  test.each([
    ['gpu', /in "heavy"/],
    ['javascript', /in updateScene \(stalls\.mjs:\d+\)/],
    ['compile', /createComputePipeline \(stalls\.mjs:\d+\).*"generated"/],
    ['readback', /mapAsync \(stalls\.mjs:\d+\)/],
    ['upload', /writeBuffer \(stalls\.mjs:\d+, [\d.]+ [MG]iB\)/],
    ['allocation', /createBuffer \(stalls\.mjs:\d+, [\d.]+ [MG]iB\)/],
    ['gc', /garbage collection/],
    ['sleep', /timers or I\/O/],
  ])('the summary opens with the cause %s', async (cause, names) => {
    const { verdict, stderr } = await trace(`${cause}:20`);
    expect(verdict).toMatchObject({ cause, message: expect.stringMatching(names) });
    expect(stderr).toContain(`\n${verdict.message}\n\nname `);
  });

  test.each(['javascript:40 sleep:20', 'compile:40 sleep:20', 'gc:30 javascript:40'])(
    'the shares of "%s" are within 10 points of those that the program measured',
    async (planted) => {
      const { measured, shareOf } = await trace(planted);
      for (const [cause, share] of Object.entries(measured))
        expect(Math.abs(shareOf(cause) - share)).toBeLessThan(0.1);
    },
  );

  test('without --cpu, calls still give their cause, and the rest is unknown', async () => {
    const { verdict, causes } = await trace('javascript:40 compile:10', ['--detail=submit']);
    expect(verdict).toMatchObject({
      cause: 'unknown',
      message: expect.stringMatching(/run --cpu.*known part is compiling/),
    });
    expect(causes.timesNs).toMatchObject({ javascript: 0, gc: 0, sleep: 0 });
  });

  test('buffers that are never destroyed are found', async () => {
    const { memoryGrowth, counters } = await trace('leak:5', []);
    const heap = counters.find(({ name }) => name === memoryGrowth.counter);
    expect(heap.peak).toBeGreaterThanOrEqual(memoryGrowth.toBytes);
    expect(heap.budget).toBeGreaterThan(heap.peak);
  });
}

module.exports = { verdictSuite };
