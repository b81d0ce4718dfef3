// `npm run bench [-- CASE...]`: what tracing costs on this machine, each figure beside its baseline from the same run.
// docs/reference/performance.md gives the method.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { alignColumns } = require('../dist/outputs/table');
const { formatDuration: time } = require('../dist/util/text');
const { buildTracy } = require('./tracy-client');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

/** Runs a case in a process of its own, so that no case warms up or slows down another. */
function run(name, ...args) {
  process.stderr.write(`measuring ${name}\n`);
  const program = `Promise.resolve(require(process.argv[1])(...process.argv.slice(2)))
    .then((figures) => console.log(JSON.stringify(figures)))`;
  const file = path.join(__dirname, 'cases', name);
  const output = execFileSync(process.execPath, ['--no-warnings', '-e', program, file, ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  return JSON.parse(output);
}

const rows = [['what', 'baseline', 'ours', 'baseline', 'ratio', 'target', '']];
const notes = [];
const verdict = (met) => (met ? 'met' : 'MISSED');

/** A ratio that should be at most `most`, or at least `least`. */
function ratio(what, baseline, ours, theirs, { most = Infinity, least = 0, show = time }) {
  if (theirs === undefined) return rows.push([what, baseline, show(ours), '', '', '', 'no baseline']);
  const value = ours / theirs;
  const target = least ? `≥ ${least}` : `≤ ${most}`;
  const met = theirs > 0 && value <= most && value >= least;
  rows.push([what, baseline, show(ours), show(theirs), value.toFixed(3), target, verdict(met)]);
}

function limit(what, ours, most, unit, digits = 1) {
  const met = Number(ours.toFixed(digits)) <= most;
  rows.push([what, '', `${ours.toFixed(digits)} ${unit}`, '', '', `≤ ${most}`, verdict(met)]);
}

/** Two shares that should be within 4 points of each other. */
function points(what, baseline, ours, theirs) {
  const show = (share) => (Number.isNaN(share) ? 'unknown' : `${(100 * share).toFixed(1)}%`);
  rows.push([
    what,
    baseline,
    show(ours),
    show(theirs),
    '',
    '± 4 points',
    verdict(Math.abs(ours - theirs) <= 0.04),
  ]);
}

/** The rows of a program under `run`: its rate, the cost that it states, and its verdict beside that of a coarse trace. */
function tracedRows(what, { rate, stated, verdicts }, plainRate, least) {
  const show = (each) => `${each.toFixed(each < 100 ? 1 : 0)}/s`;
  ratio(what, 'nothing of ours', rate, plainRate, { least, show });
  points('  its stated cost', 'the rate lost', stated.share, 1 - rate / plainRate);
  notes.push(`${what}: ${stated.message}`);
  if (!verdicts) return;
  const [ours, coarse] = verdicts;
  points("  the GPU's share in its verdict", '--detail submit', ours.gpuShare, coarse.gpuShare);
  rows.push([
    '  its cause',
    '--detail submit',
    ours.cause,
    coarse.cause,
    '',
    'the same',
    verdict(ours.cause === coarse.cause),
  ]);
  notes.push(`  ${ours.message}`, `  With --detail submit: ${coarse.message}`);
}

const CASES = {
  zone() {
    const what = 'zone from JavaScript, until it is in a batch';
    ratio(what, "Tracy's zone from C++", zone.zoneNs, zone.tracyNs, { most: 0.6 });
    ratio(what, 'bare Vulkan from C++', zone.zoneNs, zone.bareNs, { most: 1.6 });
    ratio('the same, with batches read', "Tracy's zone from C++", zone.decodedNs, zone.tracyNs, {
      most: 0.75,
    });
    limit('JavaScript heap for each zone', zone.heapBytes, 0, 'B', 0);
    const parts = Object.entries(zone.parts).map(([part, ns]) => `${part} ${time(ns)}`);
    notes.push(`A zone from JavaScript: ${parts.join(', ')}.`);
  },
  dispatch() {
    const { host, gpu, threads } = run('dispatch');
    const addedNs = host.tracedNs - host.plainNs;
    ratio('added to a dispatch, host', 'the same Vulkan calls, bare', addedNs, host.bareNs - host.plainNs, {
      most: 1.25,
    });
    const limited = run('limited');
    const limitedNs = limited.tracedNs - limited.plainNs;
    ratio('the same with overhead 2', "Tracy's zone around one", limitedNs, limited.tracyNs, { most: 0.15 });
    const [oursNs, twoEachNs] = [gpu.tracedNs, gpu.twoEachNs].map((ns) => time(ns - gpu.plainNs));
    notes.push(
      `The layer adds ${oursNs} to a dispatch on the GPU, and two timestamps for each add ${twoEachNs}.`,
    );
    notes.push(
      `On the host a dispatch takes ${time(host.plainNs)} untraced, and ${time(host.tracedNs)} traced.`,
    );
    if (host.tracyNs) notes.push(`Tracy's zone around a dispatch takes the host ${time(host.tracyNs)}.`);
    ratio(`recording on ${threads.count} threads`, 'on 1 thread', threads.manyNs, threads.oneNs, {
      most: 1.3,
    });
    notes.push(
      `An untraced dispatch: ${time(gpu.plainNs)} on the GPU; to record, ${time(threads.plainOneNs)} on 1 thread ` +
        `and ${time(threads.plainManyNs)} on ${threads.count}.`,
    );
  },
  net() {
    for (const { plainNs, netNs, rawNs } of run('net')) {
      if (netNs === null) return notes.push('This device gives no net times.');
      const met = Math.abs(netNs - plainNs) <= Math.max(300, 0.1 * plainNs);
      const figures = [time(netNs), time(plainNs), (netNs / plainNs).toFixed(3), '± 10% or 0.3 µs'];
      rows.push([`net time of a dispatch that reads ${time(rawNs)}`, 'untraced', ...figures, verdict(met)]);
    }
  },
  webgpu() {
    const { missing, plainNs, wrappedNs, stacksNs } = run('webgpu');
    if (missing) return notes.push(`Missing: ${missing}.`);
    limit('added to a dispatch by wrapping WebGPU', wrappedNs - plainNs, 1000, 'ns', 0);
    notes.push(
      `A WebGPU dispatch takes ${time(plainNs)} unwrapped. Its stack adds ${time(stacksNs - wrappedNs)}.`,
    );
  },
  overlap() {
    for (const detail of ['barrier', 'submit']) {
      const { tracedNs, plainNs } = run('overlap', detail);
      ratio(`1,000 overlapping dispatches at ${detail}`, 'untraced', tracedNs, plainNs, { most: 1.02 });
    }
  },
  flush() {
    const { fenceNs, syncNs, asyncNs } = run('flush');
    ratio('submit, flushSync()', 'submit, fence wait', syncNs, fenceNs, { most: 1.1 });
    ratio('submit, await flush()', 'submit, fence wait', asyncNs, fenceNs, { most: 1.6 });
  },
  llama() {
    // Two processes hold the model at once.
    const layers = Math.max(1, Math.min(8, Math.floor(zone.memoryBytes / 3e9)));
    const { missing, plain, off, submit, dispatch, logger } = run(
      'llama',
      scratch,
      zone.isCpu ? '' : `${layers}`,
    );
    if (missing) return notes.push(`Missing: ${missing}.`);
    const show = (rate) => `${rate.toFixed(1)}/s`;
    ratio('llama.cpp tokens at submit', 'tracer closed', submit, off, { least: 0.99, show });
    notes.push(`llama.cpp in a process with no layer: ${show(plain)}.`);
    ratio('llama.cpp tokens at dispatch', 'GGML_VK_PERF_LOGGER=1', dispatch, logger, { least: 1, show });
  },
  overhead() {
    // Many processes hold a model at once.
    const models = zone.isCpu ? ['tiny'] : ['1.6 GB', ...(zone.memoryBytes > 70e9 ? ['6.5 GB'] : [])];
    for (const model of models) {
      const { missing, plain, tight, verdicts, shareError, rates, ...figures } = run(
        'overhead',
        scratch,
        model,
      );
      if (missing) return notes.push(`Missing: ${missing}.`);
      tracedRows(`llama.cpp, ${model}, a plain run`, { ...figures.default, verdicts }, plain.rate, 0.92);
      limit("  the top ten kernels' shares, off a full trace's by", 100 * shareError, 2, 'points');
      tracedRows('the same with --overhead 2 --no-names', tight, plain.rate, 0.98);
      const each = Object.entries(rates).map(([name, rate]) => `${name} ${rate.toFixed(0)}`);
      notes.push(`${model}, tokens a second of each process: ${each.join(', ')}.`);
    }
  },
  submits() {
    // A software driver takes far longer for each dispatch.
    const scale = zone.isCpu ? 0.1 : 1;
    for (const [what, submits, args, targets] of [
      ['1,000 submits of 300', 1000, ['300'], [0.93, 0.9]],
      ['20,000 submits of 1', 20_000, ['1'], [0.92, 0.85]],
      ['bursts of 100 submits of 300', 100, ['300', 'turns'], [0.93, 0.9]],
    ]) {
      const { plain, layer, queries } = run('submits', scratch, `${scale * submits}`, ...args);
      tracedRows(`${what}, by the layer`, layer, plain, targets[0]);
      tracedRows('the same by queries', queries, plain, targets[1]);
    }
  },
  cuda() {
    const { missing, ...modes } = run('cuda', scratch);
    if (missing) return notes.push(`Missing: ${missing}.`);
    for (const [mode, { plainNs, tracedNs, profilerNs, cudaOnlyNs }] of Object.entries(modes)) {
      const what = `a step of PyTorch, ${mode}`;
      ratio(what, 'torch.profiler', tracedNs, profilerNs, { most: 1 });
      ratio(what, 'torch.profiler, CUDA alone', tracedNs, cudaOnlyNs, { most: 1 });
      rows.push([what, 'untraced', time(tracedNs), time(plainNs), (tracedNs / plainNs).toFixed(3), '', '']);
    }
  },
  footprint() {
    const { disabledNs, emptyNs, loaded, traceBytes, idleShare, importMs } = run('footprint', scratch);
    const show = (ns) => `${ns.toFixed(2)} ns`;
    ratio('disabled begin and end', 'an empty function', disabledNs, emptyNs, { most: 2, show });
    limit('addons that a disabled tracer loads', Number(loaded), 0, '', 0);
    limit('trace for each dispatch', traceBytes, 16, 'B');
    limit('idle tracer, of a core', 100 * idleShare, 0.1, '%', 3);
    limit("import 'gpu-tracer'", importMs, 15, 'ms');
  },
  launch() {
    const { emptyMs, tracedMs } = run('launch', scratch);
    limit('run, added to a command with no GPU work', emptyMs, 150, 'ms', 0);
    limit('run, added to a short GPU command', tracedMs, 150, 'ms', 0);
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
if (!chosen.every((name) => Object.hasOwn(CASES, name)))
  throw new Error(`Choose from: ${Object.keys(CASES).join(', ')}.`);
const missingTracy = buildTracy();
if (missingTracy) notes.push(`Missing: ${missingTracy}.`);
const zone = run('zone');
for (const name of chosen) CASES[name]();
console.log(
  `\n${zone.device}; ${os.cpus()[0].model}, ${os.availableParallelism()} cores; Node ${process.versions.node}\n`,
);
console.log([...alignColumns(rows, 2), '', ...notes].join('\n'));
if (zone.isCpu) console.log('This driver runs on the CPU. The targets are set for a real GPU.');
