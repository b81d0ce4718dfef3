// CUDA's work under each flag of `run`, and in each output.
const fs = require('node:fs');
const { inspect } = require('node:util');
const { readBatches } = require('../../dist/decode/read-trace');
const { readPerfetto } = require('../outputs/support/perfetto-reader');
const { countsOf, traceProgram } = require('../support/cuda/run');
const { dataOf } = require('../support/outputs/report');
const { expectedLines, lines } = require('../support/outputs/tracy-lines');
const { capture } = require('../support/outputs/tracy-viewer');
const { runCli, startCli } = require('../support/process');
const { runProgram } = require('../support/program');
const { nvidia, PCI_ADDRESS } = require('../support/run/stand-ins');
const { standIn } = require('./support');

/** A graph with two branches, between an upload and a readback. */
async function branches({ require }, ns = 1e6) {
  const cuda = require('./cuda/driver').openCuda();
  const [first, second, number] = [cuda.createStream(), cuda.createStream(), cuda.allocate(4096)];
  const launchGraph = await cuda.capture(first, () => {
    cuda.waitFor(second, first);
    cuda.spin(ns, { stream: first });
    cuda.add(number, { stream: second });
    cuda.spin(ns, { stream: second });
    cuda.waitFor(first, second);
  });
  cuda.upload(number, new Uint32Array(256));
  for (let i = 0; i < 20; i++) launchGraph();
  cuda.synchronize();
  cuda.download(number);
}

describe('a trace with a graph', () => {
  let run;
  beforeAll(async () => {
    run = await traceProgram(branches, { env: standIn() });
  });
  async function exported(format) {
    const file = `${run.trace}.${format}`;
    expect(await runCli(['report', run.trace, `--format=${format}`, '-o', file])).toMatchObject({
      status: 0,
    });
    return fs.readFileSync(file);
  }

  test('its summary has the kernels, and says what the stated cost leaves out', async () => {
    expect(run.stderr).toMatch(/^spin +dispatch +40 +40.1 ms/m);
    expect((await runCli(['report', run.trace])).stdout).toMatch(
      /On the host tracing cost .* leaves out what the driver's own profiling adds/,
    );
    expect(run.stderr).not.toMatch(/timestamps|--overhead|Warning/);
  });

  test('its calls are host spans, and those that were captured are recording', async () => {
    const spans = [];
    for await (const { marks } of readBatches(run.trace))
      spans.push(...marks.filter(({ type }) => type === 'hostSpan'));
    const described = spans.map(({ name, activity, bytes }) => ({
      kind: activity,
      name: `${name.text} ${bytes ?? ''}`.trim(),
    }));
    expect(countsOf(described)).toEqual({
      '2 cuModuleLoadData': 1,
      '2 cuGraphInstantiateWithFlags': 1,
      '6 cuMemAlloc 4096': 1,
      '13 cuLaunchKernel': 3,
      '5 cuMemcpyHtoD 1024': 1,
      '1 cuGraphLaunch': 20,
      '3 cuCtxSynchronize': 1,
      '4 cuMemcpyDtoH 4': 1,
    });
  });

  test('Chrome JSON has every kernel, and no two slices of a track cross', async () => {
    const slices = JSON.parse(await exported('chrome')).traceEvents.filter(({ ph }) => ph === 'X');
    expect(slices.filter(({ name }) => name === 'spin')).toHaveLength(40);
    const crosses = (a, b) =>
      a.tid === b.tid && a.ts < b.ts && b.ts < a.ts + a.dur - 1e-3 && a.ts + a.dur < b.ts + b.dur - 1e-3;
    expect(slices.filter((a) => slices.some((b) => crosses(a, b)))).toEqual([]);
  });

  test('Perfetto and the HTML report have its kernels, streams and calls', async () => {
    for (const contents of [readPerfetto(await exported('perfetto')), dataOf(`${await exported('html')}`)]) {
      const text = inspect(contents, { depth: null, maxArrayLength: null });
      for (const name of ['add<int, 1>', 'stream 13', 'cuGraphLaunch']) expect(text).toContain(name);
    }
  });

  test('a Tracy viewer gets every zone', async () => {
    const server = startCli(['tracy', run.trace, '--port=0']);
    const [, port] = await server.waitFor(/127\.0\.0\.1:(\d+)/);
    const captured = await capture(Number(port));
    await server.done;
    expect(lines(captured.gpuZones)).toEqual(await expectedLines(run.trace));
  });

  test('diff finds the kernel that got slower', async () => {
    const slower = await traceProgram(branches, { env: standIn(), args: 2e6 });
    const { status, stdout } = await runCli(['diff', '--format=json', run.trace, slower.trace]);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).changes[0]).toMatchObject({ name: 'spin', cause: 'slower runs' });
  });
});

test('--console and --counters work, and --overhead says that it does not', async () => {
  const { env } = nvidia({}, PCI_ADDRESS);
  const libraries = { LD_LIBRARY_PATH: `${env.LD_LIBRARY_PATH}:${standIn().LD_LIBRARY_PATH}` };
  const flags = ['--console', '--counters=power', '--overhead=2'];
  const run = await traceProgram(branches, { env: { ...env, ...standIn(), ...libraries }, flags, args: 1e7 });
  expect((await run.report()).counters).toMatchObject([
    { device: 'Stand-in GPU', name: 'power', peak: 412.5 },
  ]);
  expect(run.stderr.match(/add<int, 1>/g).length).toBeGreaterThan(1);
  expect(run.warnings).toEqual([expect.stringMatching(/overhead has no effect on CUDA/)]);
});

test('--delay and --duration keep the launches of their time', async () => {
  const program = async ({ require, sleep, now }) => {
    const cuda = require('./cuda/driver').openCuda();
    for (const seconds of [0, 4.5, 7]) {
      while (Number(now() - BigInt(process.env.GPU_TRACER_RUN_START_NS)) < 1e9 * seconds) await sleep(10);
      cuda.spin(1e5 * (1 + seconds));
      cuda.synchronize();
    }
  };
  const run = await traceProgram(program, { env: standIn(), flags: ['--delay=4.4', '--duration=2.5'] });
  expect(run.named('spin').map(({ durationNs }) => durationNs)).toEqual([551_500]);
});

test('OpenTelemetry gets a zone as a span inside the active one', async () => {
  const program = async ({ require, product }) => {
    const sdk = require('../otel/sdk').startSdk();
    const tracer = product.createGpuTracer();
    sdk.instrument(tracer);
    const cuda = require('./cuda/driver').openCuda();
    await sdk.inSpan('request', () => tracer.zone('infer', () => cuda.spin(1e6)));
    await tracer.close();
    return sdk.exported();
  };
  const { spans, metrics } = await runProgram(program, { env: standIn() });
  expect(spans).toMatchObject([{ name: 'infer', parent: 'request' }]);
  expect(metrics['gpu.work.time']).toMatchObject([{ value: 0.0010015 }]);
});
