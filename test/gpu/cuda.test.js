// CUDA on this machine's own GPU. It needs an NVIDIA GPU, the toolkit's nvcc on the PATH, and PyTorch in python3.
const path = require('node:path');
const { median } = require('../../dist/bench/estimate');
const { countsOf, openTrace } = require('../support/cuda/run');
const { cudaSuite } = require('../support/cuda/suite');
const { run, runCli, temporaryDirectory } = require('../support/process');
const { runProgram } = require('../support/program');
const { readRows } = require('../support/trace-rows');

const folder = temporaryDirectory();
const MODEL = require.resolve('../support/cuda/model.py');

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

describe('a Node program', () => cudaSuite(() => ({})));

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

test('a program that starts torch.profiler runs on, and is traced in full', async () => {
  const traced = await execute(['python3', MODEL, 'profiled'], 'both');
  expect(traced).toMatchObject({ times: {}, dropped: 0, warnings: [] });
  expect(traced.named('step')).toHaveLength(traced.steps);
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
