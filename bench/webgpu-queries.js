// `node bench/webgpu-queries.js`: what timing WebGPU by its own queries costs at each detail, and how well its times
// agree with the layer's. Every variant is a process of its own under `gpu-tracer run`, and they run in turns.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { median } = require('../dist/stats/estimate');
const { alignColumns } = require('../dist/outputs/table');
const { formatDuration } = require('../dist/util/text');
const { MAIN, programVariable, resultIn } = require('../test/support/webgpu-queries/run');

const CLI = path.join(__dirname, '../dist/cli/main.js');
const TURNS = 5;
const DISPATCHES_PER_SUBMIT = 100;
/** The loop counts of the kernels. The first has no work, and so shows the fixed cost of being timed. */
const KERNEL_ROUNDS = [0, 2000, 3000, 8000, 32_000, 128_000];

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));
const trace = path.join(scratch, 'bench.gputrace');

/** The median times of one submit of `dispatches` tiny dispatches: to encode and submit it, and until it has finished. */
async function frames({ gpu, openDevice }, dispatches) {
  const { device, kernel, submit, pass } = await openDevice(gpu);
  const pipeline = kernel('tiny', { rounds: 1 });
  const fill = (compute) => {
    compute.setPipeline(pipeline);
    for (let i = 0; i < dispatches; i++) compute.dispatchWorkgroups(1);
  };
  const [hostNs, wallNs] = [[], []];
  for (let frame = 0; frame < 300; frame++) {
    const startMs = performance.now();
    submit((encoder) => pass(encoder, fill));
    hostNs.push(1e6 * (performance.now() - startMs));
    await device.queue.onSubmittedWorkDone();
    wallNs.push(1e6 * (performance.now() - startMs));
  }
  return { hostNs: hostNs.slice(100), wallNs: wallNs.slice(100) };
}

async function kernels({ gpu, openDevice }, allRounds) {
  const { device, kernel, run } = await openDevice(gpu);
  const pipelines = allRounds.map((rounds) => kernel(`${rounds}`, { rounds }));
  for (let frame = 0; frame < 200; frame++) {
    run(pipelines[0], ...pipelines);
    await device.queue.onSubmittedWorkDone();
  }
}

function execute(flags, program, args) {
  const traced = flags ? [CLI, 'run', '-o', trace, '--overhead=off', ...flags, '--', process.execPath] : [];
  const env = { ...process.env, ...programVariable(program, { args, importsProduct: false }) };
  return resultIn(
    execFileSync(process.execPath, [...traced, MAIN], { env, encoding: 'utf8', stdio: 'pipe' }),
  );
}

/** Runs each variant once in each turn, and returns the list of each one's results. */
function inTurns(variants, measure) {
  const turns = Array.from({ length: TURNS }, () => variants.map(measure));
  return variants.map((_, index) => turns.map((turn) => turn[index]));
}

function costs(dispatches) {
  const variants = [
    ['untraced', null],
    ['the layer, dispatch', ['--api=vulkan']],
    ...['submit', 'barrier', 'dispatch'].map((detail) => [
      `queries, ${detail}`,
      ['--api=webgpu', `--detail=${detail}`],
    ]),
  ];
  const results = inTurns(variants, ([, flags]) => execute(flags, frames, dispatches));
  const cells = (index, key) => {
    const [ns, untracedNs] = [index, 0].map((each) =>
      median(results[each].map((result) => median(result[key]))),
    );
    return [formatDuration(ns), (ns / untracedNs).toFixed(2)];
  };
  return [
    [`a submit of ${dispatches}`, 'encode and submit', 'ratio', 'until finished', 'ratio'],
    ...variants.map(([name], index) => [name, ...cells(index, 'hostNs'), ...cells(index, 'wallNs')]),
  ];
}

function agreement() {
  const [layer, queries] = inTurns(['vulkan', 'webgpu'], (api) => {
    execute([`--api=${api}`], kernels, KERNEL_ROUNDS);
    const { zones } = JSON.parse(execFileSync(process.execPath, [CLI, 'report', '--format=json', trace]));
    return KERNEL_ROUNDS.map((rounds) => zones.find(({ name }) => name === `${rounds}`).medianNs);
  }).map((turns) => KERNEL_ROUNDS.map((_, index) => median(turns.map((turn) => turn[index]))));
  const ratioOf = (index) => ((queries[index] - queries[0]) / (layer[index] - layer[0])).toFixed(3);
  return [
    ['rounds', 'the layer', 'queries', 'ratio without the fixed cost'],
    ...KERNEL_ROUNDS.map((rounds, index) => [
      `${rounds}`,
      formatDuration(layer[index]),
      formatDuration(queries[index]),
      index > 0 ? ratioOf(index) : '',
    ]),
  ];
}

for (const table of [() => costs(1), () => costs(DISPATCHES_PER_SUBMIT), agreement])
  console.log(`${alignColumns(table(), 1).join('\n')}\n`);
