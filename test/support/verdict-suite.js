// Programs with a planted cause, on whichever driver is given. Each knows by its own clock what its time went to.
const path = require('node:path');
const { readBatches } = require('../../dist/decode/read-trace');
const { validationErrors } = require('./drivers');
const { runNode } = require('./process');
const { traceRun } = require('./run/run');

const PROGRAM = path.join(__dirname, 'stalls.mjs');

/** `driver()` and `validation()` return the environments that select them. */
function verdictSuite(driver, validation = () => ({})) {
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
    ['gpu', 'GPU', /in "heavy"/],
    ['javascript', 'JavaScript', / updateScene \(stalls\.mjs:\d+\)/],
    // The two calls cost about the same.
    ['compile', 'compiling', /create(ComputePipeline|ShaderModule) \(stalls\.mjs:\d+\).*"generated"/],
    ['readback', 'reading back', /mapAsync \(stalls\.mjs:\d+\)/],
    ['upload', 'uploading', /writeBuffer \(stalls\.mjs:\d+, [\d.]+ [MG]iB\)/],
    ['allocation', 'allocating', /createBuffer \(stalls\.mjs:\d+, [\d.]+ [MG]iB\)/],
    ['gc', 'garbage collection', /garbage collection/],
    ['sleep', 'sleep', /on timers, I\/O/],
  ])('the summary opens with the cause %s', async (cause, headline, names) => {
    const { verdict, stderr } = await trace(`${cause}:20`);
    expect(verdict).toMatchObject({ cause, message: expect.stringMatching(names) });
    expect(stderr).toMatch(new RegExp(`^[\\d.]+ m?s {3}${headline} ~?\\d+%`, 'm'));
  });

  test.each(['javascript:40 sleep:20', 'compile:40 sleep:20', 'allocation:30 javascript:40'])(
    'the shares of "%s" are within 10 points of those that the program measured',
    async (planted) => {
      const { measured, shareOf } = await trace(planted);
      // A software driver's own work takes some of each cause's time, so both sides count only the planted causes.
      const causes = Object.keys(measured);
      const within = (of) => of(causes[0]) / (of(causes[0]) + of(causes[1]));
      expect(Math.abs(within(shareOf) - within((cause) => measured[cause]))).toBeLessThan(0.1);
    },
  );

  test('without --cpu, calls still give their cause, and the CPU clock divides the rest', async () => {
    const { causes, shareOf, measured } = await trace('javascript:40 sleep:20 compile:10', [
      '--detail=submit',
    ]);
    // A busy machine takes the core away from JavaScript, which is waiting too.
    expect(shareOf('waiting')).toBeGreaterThan(0.5 * measured.sleep);
    expect(shareOf('cpu')).toBeLessThan(1 - 0.5 * measured.sleep);
    expect(shareOf('cpu') + shareOf('waiting')).toBeGreaterThan(0.5 * (measured.javascript + measured.sleep));
    expect(Math.min(shareOf('cpu'), shareOf('compile'))).toBeGreaterThan(0);
    expect(causes.timesNs).toMatchObject({ javascript: 0, gc: 0, sleep: 0 });
  });

  test('calls and copies carry their bytes, and the program sees no difference', async () => {
    const [script, env] = [path.join(__dirname, 'transfers.mjs'), { ...driver(), ...validation() }];
    const [plain, run] = [
      await runNode(script, { env }),
      await traceRun([process.execPath, script], { env, driver: false }),
    ];
    expect(plain.stdout).toContain('read 7, and then OperationError');
    expect(run.stdout).toContain('read 7, and then OperationError');
    expect(validationErrors(run.stdout + run.stderr)).toEqual(validationErrors(plain.stdout + plain.stderr));

    const [spans, copies] = [{}, []];
    for await (const { marks, slices, catalog } of readBatches(run.trace)) {
      for (const mark of marks) if (mark.type === 'hostSpan') spans[mark.name.text] = mark;
      for (const { columns, from, to } of slices) {
        const nameOf = (row) => catalog.tracks[columns.track[row]].process.names[columns.name[row]].text;
        // The flag 8 marks an upload, and 16 a readback.
        for (let row = from; row < to; row++)
          copies.push([nameOf(row), columns.bytes[row], columns.flags[row]]);
      }
    }
    expect(spans).toMatchObject({
      writeBuffer: { bytes: 4000, isAsync: false },
      writeTexture: { bytes: 16_384 },
      unmap: { bytes: 2400 },
      mapAsync: { bytes: 16_376, isAsync: true },
      createComputePipelineAsync: { isAsync: true },
      vkCreateComputePipelines: { compiled: { text: 'nothing' } },
    });
    expect(spans.vkCreateComputePipelines.attributes.get('cacheHit')).toBe(0);
    expect(copies).toEqual(
      expect.arrayContaining([
        ['copyBufferToImage', 16_384, 8],
        ['copyImage', 16_384, 0],
        ['copyImageToBuffer', 16_384, 16],
      ]),
    );
  });

  test('buffers that are never destroyed are found', async () => {
    const { memoryGrowth, counters } = await trace('leak:5', []);
    const heap = counters.find(({ name }) => name === memoryGrowth.counter);
    expect(heap.peak).toBeGreaterThanOrEqual(memoryGrowth.toBytes);
    expect(heap.budget).toBeGreaterThan(heap.peak);
  });
}

module.exports = { verdictSuite };
