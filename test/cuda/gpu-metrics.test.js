// `run --gpu-metrics` and `doctor`, on the stand-in's PM sampling.
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { readTrace } = require('../..');
const { GPU_METRICS } = require('../../dist/format/gpu-metrics');
const { isAlive } = require('../../dist/util/is-alive');
const { sum } = require('../../dist/util/sum');
const { traceProgram } = require('../support/cuda/run');
const { cli, runCli, start } = require('../support/process');
const { newFolder, program: vulkanProgram, traceRun } = require('../support/run/run');
const { simulated } = require('../support/simulated/driver');
const { standIn } = require('./support');

const [INTERVAL_NS, PEAK_GB_PER_SECOND] = [250_000, 4814.304];
const without = (...missing) => GPU_METRICS.filter((metric) => !missing.includes(metric));

/** A machine of its own. `faults` are those of stand-in/pm_sampling.cc. */
const machine = (faults, env) => ({
  ...standIn(13, faults),
  CUDA_STAND_IN_TIMELINE: path.join(newFolder(), 'timeline'),
  ...env,
});

/** The stand-in's SHARES, from `{ kernel: { counter: share } }`. */
const sharesOf = (kernels) =>
  Object.entries(kernels)
    .flatMap(([kernel, shares]) => Object.entries(shares).map((pair) => [kernel, ...pair].join(' ')))
    .join('\n');

/** The pid of the sampler of the `run` with this pid. Programs get it as text. */
function samplerOf(pid, { readFileSync }) {
  const read = (file) => readFileSync(`/proc/${file}`, 'utf8');
  const children = read(`${pid}/task/${pid}/children`).match(/\d+/g);
  return Number(children.find((child) => read(`${child}/cmdline`).includes('sampler-main')));
}

/** Resolves to what traceProgram() does, with the `blocks` of samples, and the `summary` on one line. */
async function traceMetrics(program, { env = machine(), flags = [], ...options } = {}) {
  const run = await traceProgram(program, { env, flags: ['--gpu-metrics', ...flags], ...options });
  const blocks = [];
  if (run.trace) {
    for await (const { marks } of readTrace(run.trace))
      blocks.push(...marks.filter(({ type }) => type === 'gpuMetrics'));
  }
  return { ...run, blocks, summary: run.stderr.replace(/\s+/g, ' ') };
}

/** Runs a kernel for 30 ms, and fails with a status of its own. */
function spinOnce({ require }) {
  const cuda = require('./cuda/driver').openCuda();
  cuda.spin(30e6);
  cuda.synchronize();
  console.log('done');
  process.exitCode = 7;
}

function expectWhole(run, kernels = 1) {
  expect(run).toMatchObject({ status: 7, stdout: 'done\n'.repeat(kernels), dropped: 0, complete: true });
  expect(run.named('spin')).toHaveLength(kernels);
}

/** Each sample from the first to the last is in a block, or counted as lost. */
function expectAllCounted(blocks) {
  const countedNs = sum(
    blocks.map(({ durationsNs, lost }, i) => sum(durationsNs) + (i && lost * INTERVAL_NS)),
  );
  expect(Math.abs(blocks.at(-1).endNs - blocks[0].timeNs - countedNs)).toBeLessThan(2 * INTERVAL_NS);
}

describe('the samples', () => {
  test("reach the trace, and give each kernel's true figures", async () => {
    const SHARES = sharesOf({
      spinCopy: {
        dram__bytes_read: 0.5,
        dram__bytes_write: 0.3,
        sm__warps_active_realtime: 0.9,
        sm__inst_executed_realtime: 0.1,
      },
      spinMath: { dram__bytes_read: 0.05, sm__warps_active_realtime: 0.25, sm__inst_executed_realtime: 0.85 },
    });
    const program = async ({ require, sleep }) => {
      const cuda = require('./cuda/driver').openCuda();
      const [copy, math] = ['spinCopy', 'spinMath'].map((name) => cuda.launcher(name));
      // The launches stay ahead of the GPU. The second kernel is shorter than a sample.
      cuda.spin(50e6);
      for (let i = 0; i < 300; i++) (copy(900e3), math(130e3));
      await sleep(350);
      cuda.synchronize();
    };
    const run = await traceMetrics(program, { env: machine({ SHARES }) });
    expect(run).toMatchObject({ status: 0, dropped: 0, complete: true });
    expect(run.blocks[0]).toMatchObject({
      device: 'Stand-in GPU',
      gpus: 1,
      intervalNs: INTERVAL_NS,
      peakGbPerSecond: PEAK_GB_PER_SECOND,
    });
    expect(Object.keys(run.blocks[0].shares)).toEqual(GPU_METRICS);
    expectAllCounted(run.blocks);

    const { zones } = await run.report();
    const [copy, math] = ['spinCopy', 'spinMath'].map(
      (kernel) => zones.find(({ name }) => name === kernel).gpuMetrics,
    );
    const near = (share) => expect.closeTo(share, 2);
    expect(copy.shares).toMatchObject({ memory: near(0.8), occupancy: near(0.9), issue: near(0.1) });
    expect(math.shares).toMatchObject({ memory: near(0.05), occupancy: near(0.25), issue: near(0.85) });
    expect(copy.gbPerSecond / (0.8 * PEAK_GB_PER_SECOND)).toBeCloseTo(1, 2);
    expect(copy.bytesPerRun / (0.8 * PEAK_GB_PER_SECOND * 901_500)).toBeCloseTo(1, 2);
  });

  test.each([
    ['a counter that is missing', { MISSING: 'sm__warps_active_realtime' }, without('occupancy')],
    ['a counter that does not fit the pass', { PASS: 11 }, without('specialFunctions')],
  ])('lack only what needs %s', async (_, faults, metrics) => {
    const SHARES = sharesOf({ _Z4spinm: { sm__inst_executed_realtime: 0.4 } });
    const run = await traceMetrics(spinOnce, { env: machine({ ...faults, SHARES }) });
    expectWhole(run);
    expect(Object.keys(run.blocks[0].shares)).toEqual(metrics);
    expect(Math.max(...run.blocks.flatMap(({ shares }) => shares.issue))).toBe(0.4);
  });

  test('come from each GPU, even from those that have no timer for it', async () => {
    const env = machine({}, { CUDA_STAND_IN_GPUS: '2', CUDA_STAND_IN_CAPABILITY: '80' });
    const { blocks } = await traceMetrics(spinOnce, { env });
    const gpusOf = (some) => [...new Set(some.map(({ gpu }) => gpu))].sort();
    const gpus = gpusOf(blocks);
    expect(gpus).toEqual([expect.stringContaining('1111'), expect.stringContaining('2222')]);
    expect(gpusOf(blocks.filter(({ shares }) => shares.multiprocessors.includes(1)))).toEqual([gpus[0]]);
  });

  test('are taken for a program without CUDA too, which gets no CUPTI', async () => {
    const program = ({ require }) => {
      new (require('./vulkan').Device)().run((commands) => commands.dispatch(1, 1, 'work'));
      return process.report.getReport().sharedObjects.filter((file) => /libcu(da|pti)/.test(file));
    };
    const run = await traceMetrics(program);
    expect(run).toMatchObject({ status: 0, value: [] });
    expect(run.named('work')).toHaveLength(1);
    expect(run.blocks).not.toEqual([]);
  });
});

/** Runs a kernel, sends signals to the sampler with a pause after each, and runs another. */
const withSignals = (...steps) => `async (context) => {
  const sampler = (${samplerOf})(process.ppid, context.require('node:fs'));
  (${spinOnce})(context);
  await context.sleep(250);
  for (const [signal, ms] of ${JSON.stringify(steps)}) (process.kill(sampler, signal), await context.sleep(ms));
  (${spinOnce})(context);
  return sampler;
}`;

describe('a sampler that', () => {
  test.concurrent.each([
    ['misses more samples than one read holds', 600, 1500],
    ['lets the hardware buffer overflow', 1200, 4500],
  ])('%s counts them, and goes on', async (_, stoppedMs, atLeast) => {
    const run = await traceMetrics(withSignals(['SIGSTOP', stoppedMs], ['SIGCONT', 0]));
    expectWhole(run, 2);
    expect(Math.max(...run.blocks.map(({ lost }) => lost))).toBeGreaterThan(atLeast);
    expectAllCounted(run.blocks);
    expect(run.summary).toMatch(/lost/);
    expect(isAlive(run.value)).toBe(false);
  });

  test.concurrent('is behind when the command ends counts what it lost', async () => {
    const program = `async (context) => {
      const sampler = await (${withSignals(['SIGSTOP', 700])})(context);
      const script = 'sleep 0.5; kill -CONT ' + sampler;
      context.require('node:child_process').spawn('sh', ['-c', script], { stdio: 'ignore' }).unref();
    }`;
    const { blocks } = await traceMetrics(program);
    expect(Math.max(...blocks.map(({ lost }) => lost))).toBeGreaterThan(3000);
    expectAllCounted(blocks);
  });

  test.concurrent('has passed --duration ends while the command goes on', async () => {
    const program = `async (context) => {
      const sampler = (${samplerOf})(process.ppid, context.require('node:fs'));
      (${spinOnce})(context);
      while (context.require('node:fs').existsSync('/proc/' + sampler)) await context.sleep(20);
    }`;
    const run = await traceMetrics(program, { flags: ['--duration=0.1s'] });
    expect(run.status).toBe(7);
    expect(run.summary).not.toMatch(/end early/);
  });

  test.concurrent('dies leaves its samples and all the zones', async () => {
    const run = await traceMetrics(withSignals(['SIGTERM', 0]));
    expectWhole(run, 2);
    expect(run.blocks).not.toEqual([]);
    expect(run.summary).toMatch(
      /metrics of Stand-in GPU end early, because its sampler ended with SIGTERM. Update/,
    );
  });

  test.concurrent('hangs is killed, and run ends', async () => {
    const run = await traceMetrics(withSignals(['SIGSTOP', 0]));
    expectWhole(run, 2);
    expect(run.summary).toMatch(/end early, because the driver gave its sampler no answer in 3 s. Check/);
    expect(isAlive(run.value)).toBe(false);
  });
});

/** Starts a `run` in a process group of its own, whose command lasts until its input ends. */
async function startSampling(env) {
  const command = ['sh', '-c', 'echo ready; exec cat'];
  const args = [process.execPath, cli, 'run', '--gpu-metrics', '--', ...command];
  const started = start('setsid', args, { env, cwd: newFolder(), input: null });
  await started.waitFor(/ready/);
  return { ...started, sampler: samplerOf(started.child.pid, fs) };
}

describe('the sampler ends', () => {
  test.each([
    ['with the command', (child) => child.stdin.end(), { status: 0 }],
    ['at Ctrl-C', ({ pid }) => process.kill(-pid, 'SIGINT'), { signal: 'SIGINT' }],
  ])('before run does, %s', async (_, end, ending) => {
    const { child, done, sampler } = await startSampling(machine());
    expect(isAlive(sampler)).toBe(true);
    end(child);
    expect(await done).toMatchObject(ending);
    expect(isAlive(sampler)).toBe(false);
  });

  test('when run is killed, and only then can another have the counters', async () => {
    const env = machine();
    const { child, done, sampler } = await startSampling(env);
    const second = await traceMetrics(spinOnce, { env });
    expectWhole(second);
    expect(second.summary).toMatch(
      /no GPU metrics of Stand-in GPU, because another profiler has its counters.* End that one/,
    );

    child.kill('SIGKILL');
    child.stdin.end();
    await done;
    while (isAlive(sampler)) await sleep(5);
    expect((await traceMetrics(spinOnce, { env })).blocks).not.toEqual([]);
  });
});

describe('the trace is whole, and the summary has the cause and the remedy, if', () => {
  test.each([
    [
      'CUPTI is too old',
      () => standIn(12),
      /is from before CUDA 12.6, and cannot sample. Install a newer one/,
    ],
    [
      'the user may not profile',
      () => machine({ cuptiPmSamplingEnable: 35 }),
      /does not permit this user to profile. Run as root/,
    ],
    [
      'the GPU is too old',
      () => machine({ VERSION: 26 }, { CUDA_STAND_IN_CAPABILITY: '70' }),
      /it is too old. That takes a Turing/,
    ],
    [
      'no metric is known',
      () => machine({ cuptiProfilerHostConfigAddMetrics: 16 }),
      /none of the counters .* Upgrade gpu-tracer/,
    ],
    [
      'decoding fails',
      () => machine({ cuptiPmSamplingDecodeData: 27 }),
      /cuptiPmSamplingDecodeData failed with CUPTI_ERROR_NOT_SUPPORTED. Update/,
    ],
  ])('%s', async (_, environment, cause) => {
    const run = await traceMetrics(spinOnce, { env: environment() });
    expectWhole(run);
    expect(run.blocks).toEqual([]);
    expect(run.summary).toMatch(cause);
    expect(run.warnings).toEqual([expect.stringMatching(cause)]);
  });

  test.each([
    [
      'CUPTI is turned off',
      () => ({ ...machine(), GPU_TRACER_CUPTI: 'off' }),
      /GPU_TRACER_CUPTI is "off". Unset it/,
    ],
    [
      "the GPU is another vendor's",
      () => ({}),
      /no GPU metrics, because only NVIDIA's GPUs can be sampled.*libcuda.so.1/,
    ],
    [
      'there is no CUPTI',
      () => ({ ...standIn(12), CUDA_HOME: '' }),
      /no GPU metrics of Stand-in GPU, because .*CUPTI, was not found. Install it/,
    ],
  ])('%s', async (_, environment, cause) => {
    const run = await traceRun(vulkanProgram('work:add'), { flags: ['--gpu-metrics'], env: environment() });
    expect(run.status).toBe(0);
    expect(await run.read()).toMatchObject({ kernels: ['add'], dropped: 0, complete: true });
    expect(run.stderr.replace(/\s+/g, ' ')).toMatch(cause);
  });
});

describe('with --max-size', () => {
  /** Its samples take 100 kB a second. */
  async function program({ require, sleep }) {
    const cuda = require('./cuda/driver').openCuda();
    cuda.launcher('spinFirst')(1e6);
    for (let i = 0; i < 100; i++) (cuda.spin(12e6), await sleep(10));
    cuda.launcher('spinLast')(1e6);
    cuda.synchronize();
  }
  const SHARES = sharesOf({
    _Z4spinm: { dram__bytes_read: 0.5, dram__bytes_write: 0.3, sm__warps_active_realtime: 0.9 },
  });

  test.concurrent.each([
    ['oldest', 'spinFirst', 'spinLast'],
    ['newest', 'spinLast', 'spinFirst'],
  ])('the trace keeps the %s samples and zones', async (keep, kept, leftOut) => {
    const flags = ['--max-size=64kB', `--keep=${keep}`];
    const run = await traceMetrics(program, { env: machine({ SHARES }), flags });
    expect(run.status).toBe(0);
    expect(fs.statSync(run.trace).size).toBeLessThanOrEqual(64e3);
    expect([kept, leftOut].map((name) => run.named(name).length)).toEqual([1, 0]);
    expect(run.summary).not.toMatch(/damaged|malformed|GPU metrics.* end early/);
    const { zones } = await run.report();
    expect(zones.find(({ name }) => name === 'spin').gpuMetrics.shares.memory).toBeCloseTo(0.8, 1);
  });
});

describe('doctor', () => {
  async function doctor(env) {
    const options = { env: { ...simulated(), ...env } };
    const [text, json] = [await runCli(['doctor'], options), await runCli(['doctor', '--json'], options)];
    expect([text.status, json.status]).toEqual([0, 0]);
    return { text: text.stdout, gpuMetrics: JSON.parse(json.stdout).gpuMetrics };
  }

  test('names the counters that a GPU lacks', async () => {
    const { text, gpuMetrics } = await doctor(machine({ MISSING: 'sm__warps_active_realtime' }));
    expect(gpuMetrics).toEqual([
      { device: 'Stand-in GPU', metrics: without('occupancy'), missing: ['occupancy'], problem: null },
    ]);
    expect(text).toContain(
      'GPU metrics on Stand-in GPU\n  --gpu-metrics samples 12 counters. It lacks occupancy.',
    );
  });

  test('gives the cause and the remedy', async () => {
    const { text, gpuMetrics } = await doctor(machine({ cuptiPmSamplingEnable: 35 }));
    const problem = expect.stringMatching(/does not permit this user to profile. Run as root/);
    expect(gpuMetrics).toEqual([{ device: 'Stand-in GPU', metrics: [], missing: [], problem }]);
    expect(text).toContain(gpuMetrics[0].problem);
  });

  test("has one line for a machine without NVIDIA's driver", async () => {
    const { text, gpuMetrics } = await doctor({});
    expect(gpuMetrics).toEqual([]);
    expect(text.match(/.*metrics.*/g)).toEqual([expect.stringMatching(/^--gpu-metrics needs .*NVIDIA/)]);
  });
});
