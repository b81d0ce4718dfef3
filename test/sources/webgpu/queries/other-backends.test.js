// What Metal, Direct3D and browsers are known to do, played by a stand-in between the tracer and a real Dawn.
const fs = require('node:fs');
const path = require('node:path');
const { runCli, temporaryDirectory } = require('../../../support/process');
const { runWebGpu } = require('../../../support/webgpu-queries/run');

const directory = temporaryDirectory();

/** Submits one pass of three dispatches. `change` may alter the six timestamps. */
const withTimestamps = (change) =>
  runWebGpu(
    async ({ open, outline, require }, change) => {
      const { tracer, kernel, run, data } = await open();
      require('./stand-in.js').changeTimestamps(data, (0, eval)(change));
      run(...['a', 'b', 'c'].map((label) => kernel(label, { rounds: 3000 })));
      const batch = await tracer.flush();
      return { lines: outline(batch).map((line) => line.trim()), zones: [...batch], ...tracer.stats() };
    },
    { args: String(change) },
  );

test.each([
  ['zeros', (values) => values.fill(0n, 2, 4)],
  ['a zero at the end', (values) => (values[3] = 0n)],
  ['a duration of zero', (values) => (values[3] = values[2])],
  ['a negative duration', (values) => (values[3] = values[2] - 1n)],
])('a pass with %s is counted as invalid, and the others are timed', async (_, change) => {
  expect(await withTimestamps(change)).toMatchObject({
    lines: ['submit submit', 'dispatch a', 'dispatch c'],
    invalid: 1,
    warnings: [expect.stringContaining('impossible timestamps')],
  });
});

test('a submission whose last pass is invalid has no time either', async () => {
  const { zones, invalid } = await withTimestamps((values) => (values[5] = 0n));
  expect([zones.map(({ name }) => name), invalid]).toEqual([['a', 'b'], 2]);
});

test('a query that keeps its value from its last use is invalid', async () => {
  const { lines, invalid } = await runWebGpu(async ({ open, outline, require, loadDawn }) => {
    const { prototype } = (await loadDawn()).globals.GPUCommandEncoder;
    const { resolveQuerySet } = prototype;
    const sets = [];
    let resolved;
    prototype.resolveQuerySet = function (set, first, ...rest) {
      resolved = `${sets.includes(set) ? sets.indexOf(set) : sets.push(set) - 1} ${first}`;
      return resolveQuerySet.call(this, set, first, ...rest);
    };
    const { tracer, kernel, run, data } = await open();
    const pipelines = ['a', 'b', 'c', 'd'].map((label) => kernel(label, { rounds: 3000 }));
    const earlier = new Map();
    let isStale = false;
    require('./stand-in.js').changeTimestamps(data, (values) => {
      if ((isStale = earlier.has(resolved))) values.set(earlier.get(resolved), 2);
      earlier.set(resolved, values.slice(2, 4));
    });
    let batch;
    while (!isStale) batch = await (run(...pipelines), tracer.flush());
    return { lines: outline(batch).map((line) => line.trim()), ...tracer.stats() };
  });
  expect([lines, invalid]).toEqual([['submit submit', 'dispatch a', 'dispatch c', 'dispatch d'], 1]);
});

test('passes that overlap keep their own times, and their submission lasts until the latest end', async () => {
  const { zones } = await withTimestamps((values) =>
    values.set([0n, 400n, 100n, 200n, 150n, 300n].map((ns) => values[0] + ns + 1n)),
  );
  expect(zones.map(({ name, durationNs }) => [name, durationNs])).toEqual([
    ['a', 400],
    ['b', 100],
    ['c', 150],
    ['submit', 400],
  ]);
});

test.each([
  [1, { delivered: 2, warnings: [] }],
  [
    0,
    {
      delivered: 0,
      warnings: expect.arrayContaining([expect.stringMatching(/not traced, because its query sets/)]),
    },
  ],
])('with room for %i query sets, the program sees no error', async (room, expected) => {
  const { error, stats, changed } = await runWebGpu(
    async ({ open, openDevice, gpu, require }, room) => {
      require('./stand-in.js').limitQuerySets((await openDevice(gpu)).device, room);
      const { tracer, kernel, run, errorOf, read } = await open();
      const error = await errorOf(() => run(kernel('work')));
      await tracer.close();
      return { error, stats: tracer.stats(), changed: (await read())[0] !== 0 };
    },
    { args: room },
  );
  expect({ error, changed }).toEqual({ error: null, changed: true });
  expect(stats).toMatchObject(expected);
});

test('an adapter without timestamps runs the program, and is named', async () => {
  const warnings = await runWebGpu(async ({ gpu, product, openDevice }) => {
    const tracer = product.createGpuTracer({ webgpu: gpu });
    const adapter = await gpu.requestAdapter();
    Object.defineProperty(adapter, 'features', { value: new Set() });
    const { run, kernel } = await openDevice({ requestAdapter: () => adapter });
    run(kernel('work'));
    return (await tracer.close()).warnings;
  });
  expect(warnings[0]).toMatch(/SwiftShader.* is not traced, because it lacks the feature "timestamp-query"/);
});

describe('rounded timestamps', () => {
  test("Dawn's are found out, when the program has left them on", async () => {
    const program = async ({ open }) => {
      const { tracer, kernel, run } = await open();
      run(kernel('work'));
      await tracer.close();
      return tracer.stats();
    };
    expect(
      await runWebGpu(program, { flags: ['enable-dawn-features=timestamp_quantization'] }),
    ).toMatchObject({
      queues: [{ roundingNs: 65_536 }],
      warnings: [expect.stringMatching(/rounds the timestamps .* to 65\.5 µs/)],
    });
  });

  test('a benchmark of short work is refused, with the way to turn them off', async () => {
    const program = async ({ open, require }) => {
      const { tracer, kernel, run } = await open();
      const pipeline = kernel('work', { rounds: 1 });
      const measuring = require('../../../dist/bench').measure(tracer, 'short', () => run(pipeline));
      return measuring.catch(({ code, message }) => ({ code, message }));
    };
    expect(await runWebGpu(program, { flags: ['enable-dawn-features=timestamp_quantization'] })).toEqual({
      code: 'ERR_UNSUPPORTED',
      message: expect.stringMatching(/too short.* 65\.5 µs\. To turn it off/),
    });
  });

  test('a report gives the totals that hold, within their margins, and no more', async () => {
    const output = path.join(directory, 'rounded.gputrace');
    await runWebGpu(
      async ({ open, require }, output) => {
        const { tracer, kernel, run, data, device } = await open({ output });
        const [common, rare] = [kernel('common', { rounds: 1 }), kernel('rare', { rounds: 1 })];
        // Each pass takes 20 µs, and begins at a point in the step that goes round evenly.
        let passes = 0n;
        require('./stand-in.js').changeTimestamps(data, (values) => {
          const stepStart = (values[0] >> 16n) << 16n;
          for (let i = 0; i < 2; i++)
            values[i] = stepStart + ((((passes * 40_503n) % 65_536n) + 20_000n * BigInt(i)) & ~0xffffn);
          passes++;
        });
        for (let i = 0; i < 402; i++) {
          run(i < 400 ? common : rare);
          await device.queue.onSubmittedWorkDone();
          await new Promise((done) => setTimeout(done, 1));
          tracer.frame();
        }
        await tracer.close();
      },
      { args: output },
    );
    const { zones } = JSON.parse((await runCli(['report', '--format=json', output])).stdout);
    const common = zones.find(({ name }) => name === 'common');
    expect(common).toMatchObject({ count: 400, medianNs: 0, maxNs: 0, roundingNs: 65_536 });
    expect(zones.filter(({ timed }) => timed !== undefined)).toEqual([]);
    expect(common.intervalNs[0]).toBeLessThan(400 * 20_000);
    expect(common.intervalNs[1]).toBeGreaterThan(400 * 20_000);
    const { stdout } = await runCli(['report', output]);
    expect(stdout).toMatch(/^common +dispatch +400 +~[78]\.\d\d ms +±1\d% +~[78]\.\d\d ms +~\d+%$/m);
    expect(stdout).toMatch(/^rare +dispatch +2 +\? +±\? +\?$/m);
    expect(stdout).toContain(
      'Their GPU time is unknown, because it is too short for the rounded timestamps.',
    );
    expect(stdout).toContain('Warning: WebGPU rounds');

    fs.copyFileSync(output, `${output}.copy`);
    expect(await runCli(['diff', output, `${output}.copy`])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('rounded'),
    });
  });
});
