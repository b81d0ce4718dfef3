// CUDA on this machine's own GPU. It needs an NVIDIA GPU, the toolkit's nvcc on the PATH, and PyTorch, Triton and JAX
// in python3.
const path = require('node:path');
const { median } = require('../../dist/stats/estimate');
const { recordsSuite, verdictOf } = require('../support/cuda/records-suite');
const { countsOf, openTrace } = require('../support/cuda/run');
const { cudaSuite, expectSpin } = require('../support/cuda/suite');
const { run, runCli, temporaryDirectory } = require('../support/process');
const { runProgram } = require('../support/program');
const { readRows } = require('../support/trace-rows');

const folder = temporaryDirectory();
const MODEL = require.resolve('../support/cuda/model.py');
const LIBRARIES = require.resolve('../support/cuda/libraries.py');

/** Runs a command that prints JSON, and with a `name` traces it. */
async function execute(command, name) {
  const trace = name && path.join(folder, `${name}.gputrace`);
  const ended = await (trace
    ? runCli(['run', '-o', trace, '--', ...command])
    : run(command[0], command.slice(1)));
  expect(ended).toMatchObject({ status: 0 });
  return { ...JSON.parse(ended.stdout), ...(trace && (await openTrace(trace))) };
}

const agrees = (ns, theirNs) => Math.abs(ns - theirNs) <= Math.max(300, 0.03 * theirNs);

describe('a Node program', () => {
  cudaSuite(() => ({}), { isReal: true });
  recordsSuite(() => ({}));
});

test.each(['legacy', 'per-thread'])('a CUDA C++ program, with the %s default stream', async (mode) => {
  const program = path.join(folder, mode);
  const source = require.resolve('../support/cuda/streams.cu');
  const built = await run('nvcc', ['-arch=native', `--default-stream=${mode}`, source, '-o', program]);
  expect(built).toMatchObject({ status: 0 });
  const [plain, traced] = [await execute([program]), await execute([program], mode)];
  expect(traced).toMatchObject({ result: plain.result, dropped: 0, warnings: [], complete: true });
  expect(countsOf(traced.zones)).toEqual({
    'submit submit': 1024,
    'dispatch scale<unsigned int, 3>': 1000,
    'dispatch scale<unsigned int, 5>': 1000,
    'dispatch churn': 2,
    'copy Memcpy HtoD (pageable)': 1,
    'copy Memcpy DtoD': 20,
    'copy Memcpy DtoH (pageable)': 1,
    'label step': 200,
    'label graphs': 1,
  });
  expect(new Set(traced.zones.map(({ queue }) => queue)).size).toBe(4);
  expect(Math.abs(traced.named('churn')[1].durationNs / traced.churnNs - 1)).toBeLessThan(0.03);

  const tiny = await execute([program, '50000'], 'tiny');
  expect(tiny.named('nothing')).toHaveLength(50_000);
  expect((await tiny.report()).findings).toContainEqual(
    expect.objectContaining({ type: 'verdict', cause: 'submit' }),
  );
});

describe('CUDA C++', () => {
  const program = path.join(folder, 'records');
  beforeAll(async () => {
    const source = require.resolve('../support/cuda/records.cu');
    expect(await run('nvcc', ['-arch=native', '-rdc=true', source, '-o', program])).toMatchObject({
      status: 0,
    });
  });

  test('a loop in a graph has the runs that its kernels count', async () => {
    const traced = await execute([program, 'loop'], 'loop');
    expect(traced).toMatchObject({ counts: [3, 120, 120], dropped: 0, warnings: [] });
    expect(countsOf(traced.zones)).toEqual({
      'submit submit': 3,
      'dispatch count': 123,
      'dispatch countAndRepeat': 120,
    });
  });

  test("loops with more runs than CUPTI's buffer holds do no harm", async () => {
    const trace = path.join(folder, 'many-loops.gputrace');
    const ended = await runCli(['run', '-o', trace, '--detail=submit', '--', program, 'many-loops']);
    expect(ended).toMatchObject({ status: 0, stderr: expect.stringMatching(/has room for only/) });
    expect(JSON.parse(ended.stdout).counts).toEqual([16_000, 1_600_000, 1_600_000]);
    const { zones, dropped } = await openTrace(trace);
    expect(zones.length + dropped).toBe(16_000);
  });

  test.each(['graph-from-gpu', 'kernel-from-gpu'])('%s keeps the GPU busy', async (name) => {
    const traced = await execute([program, name], name);
    expect(traced.named('submit')).toHaveLength(5);
    for (const { durationNs } of traced.named('submit')) expectSpin(durationNs, 2e7);
    expect(traced.warnings).toEqual([expect.stringMatching(/work launched by the GPU itself/)]);
    expect(await verdictOf(traced)).toMatchObject({ cause: 'gpu' });
  });

  test('a name of over 1,024 characters is demangled', async () => {
    const traced = await execute([program, 'long-name'], 'long-name');
    expect(traced.named('withLongName<Transposed, Layout>')).toHaveLength(1);
  });
});

test('each compilation of a Triton function is a kernel, with its own registers', async () => {
  const traced = await execute(['python3', LIBRARIES, 'compile_twice'], 'triton');
  const rows = (await readRows(traced.trace)).ofKind('dispatch');
  const kernels = rows
    .map(({ kernel }) => kernel)
    .filter(({ attributes }) => attributes.get('entryPoint') === 'normalize');
  const described = [...new Set(kernels)].map((kernel) => ({
    runs: kernels.filter((each) => each === kernel).length,
    registers: kernel.attributes.get('statistic:Registers'),
  }));
  expect(described).toEqual(traced.kernels);
});

test("a started range has the kernels of PyTorch's backward pass", async () => {
  const traced = await execute(['python3', LIBRARIES, 'range_around_backward'], 'backward');
  expect(traced.named('backward')).toHaveLength(10);
  expect(
    traced.zones.filter(({ kind, enclosing }) => kind === 'dispatch' && enclosing === 'backward'),
  ).toHaveLength(10);
});

test("a worker of Python's multiprocessing keeps its last work", async () => {
  const traced = await execute(['python3', LIBRARIES, 'forked_worker'], 'worker');
  expect(traced).toMatchObject({ status: 0, complete: true, warnings: [] });
  expect(traced.named('submit')).toHaveLength(500);
});

test("JAX's profiler works beside the tracer", async () => {
  const traced = await execute(['python3', LIBRARIES, 'jax_profiler'], 'jax');
  expect(traced).toMatchObject({ profiledRuns: 10, dropped: 0, warnings: [] });
  expect(traced.zones.filter(({ kind, name }) => kind === 'dispatch' && name.includes('tanh'))).toHaveLength(
    11,
  );
});

test('PyTorch has the kernels and the times that torch.profiler gives it', async () => {
  const profiled = await execute(['python3', MODEL, 'profiled']);
  const traced = await execute(['python3', MODEL, 'plain'], 'torch');
  expect(traced).toMatchObject({ result: profiled.result, dropped: 0, warnings: [] });
  expect(traced.named('step')).toHaveLength(traced.steps);

  const inSteps = (await readRows(traced.trace))
    .ofKind('dispatch')
    .filter(({ enclosing }) => enclosing === 'step');
  const kernels = Object.entries(profiled.times).filter(([name]) => !/^Mem(cpy|set)/.test(name));
  const compared = kernels.map(([name, theirs]) => {
    const ours = inSteps.filter(({ kernel }) => kernel.attributes.get('entryPoint') === name);
    const [ns, theirNs] = [median(ours.map(({ busyNs }) => busyNs)), median(theirs)];
    return { name, count: ours.length, theirCount: theirs.length, ns, theirNs };
  });
  expect(compared.filter((each) => each.count !== each.theirCount || !agrees(each.ns, each.theirNs))).toEqual(
    [],
  );
  expect(inSteps).toHaveLength(kernels.flatMap(([, theirs]) => theirs).length);
});

test('a program that starts torch.profiler gets its usual profile, and is traced in full', async () => {
  const alone = await execute(['python3', MODEL, 'profiled']);
  const traced = await execute(['python3', MODEL, 'profiled'], 'both');
  expect(traced).toMatchObject({ result: alone.result, dropped: 0, warnings: [] });
  expect(traced.named('step')).toHaveLength(traced.steps);
  expect(Object.keys(traced.times).sort()).toEqual(Object.keys(alone.times).sort());
  const differs = ([name, times]) =>
    times.length !== alone.times[name].length ||
    (!/^Mem/.test(name) && !agrees(median(times), median(alone.times[name])));
  expect(Object.entries(traced.times).filter(differs)).toEqual([]);
});

test('a tracer in a process where another profiler came first says so', async () => {
  const program = async ({ require, product }) => {
    const koffi = require('koffi');
    const cuda = require('./cuda/driver').openCuda();
    const subscribe = koffi
      .load(process.env.GPU_TRACER_CUPTI ?? 'libcupti.so')
      .func('int cuptiSubscribe(void*, void*, void*)');
    const callback = koffi.register(() => {}, koffi.pointer(koffi.proto('void Callback()')));
    const result = subscribe(new BigUint64Array(1), callback, null);
    const tracer = product.createGpuTracer();
    cuda.spin(1000);
    await tracer.close();
    return [result, tracer.stats().warnings[0]];
  };
  expect(await runProgram(program)).toEqual([
    0,
    expect.stringMatching(/^CUDA is not traced, because another profiler/),
  ]);
});
