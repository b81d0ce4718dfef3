// `npm run bench [-- CASE...]`: what tracing costs on this machine, each figure beside its baseline from the same run.
// docs/performance.md gives the method.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { alignColumns } = require('../dist/outputs/table');
const { formatDuration: time } = require('../dist/util/text');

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

const CASES = {
  zone() {
    ratio('zone from JavaScript, host', "Tracy's zone from C++", zone.zoneNs, tracy.zoneNs, { most: 0.6 });
    ratio('zone from JavaScript, host', 'bare Vulkan from C++', zone.zoneNs, zone.bareNs, { most: 1.6 });
    limit('JavaScript heap for each zone', zone.heapBytes, 0, 'B', 0);
    const parts = Object.entries(zone.parts).map(([part, ns]) => `${part} ${time(ns)}`);
    notes.push(`A zone from JavaScript: ${parts.join(', ')}.`);
  },
  dispatch() {
    const { host, gpu, threads } = run('dispatch');
    const addedNs = host.tracedNs - host.plainNs;
    ratio('added to a dispatch, host', "Tracy's zone around one", addedNs, tracy.aroundDispatchNs, {
      most: 0.4,
    });
    ratio(
      'added to a dispatch, GPU',
      'two timestamps each',
      gpu.tracedNs - gpu.plainNs,
      gpu.twoEachNs - gpu.plainNs,
      { most: 0.55 },
    );
    ratio(`recording on ${threads.count} threads`, 'on 1 thread', threads.manyNs, threads.oneNs, {
      most: 1.3,
    });
    notes.push(
      `An untraced dispatch: ${time(gpu.plainNs)} on the GPU; to record, ${time(threads.plainOneNs)} on 1 thread ` +
        `and ${time(threads.plainManyNs)} on ${threads.count}.`,
    );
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
    ratio('submit, flushSync()', 'submit, fence wait', syncNs, fenceNs, { most: 1.15 });
    ratio('submit, await flush()', 'submit, fence wait', asyncNs, fenceNs, { most: 1.6 });
  },
  llama() {
    // Two processes hold the model at once.
    const layers = Math.max(1, Math.min(20, Math.floor(zone.memoryBytes / 3e9)));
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
const zone = run('zone');
const tracy = run('tracy', zone.isCpu ? '3' : '31');
if (tracy.missing) notes.push(`Missing: ${tracy.missing}.`);
for (const name of chosen) CASES[name]();
console.log(
  `\n${zone.device}; ${os.cpus()[0].model}, ${os.availableParallelism()} cores; Node ${process.versions.node}\n`,
);
console.log([...alignColumns(rows, 2), '', ...notes].join('\n'));
if (zone.isCpu) console.log('This driver runs on the CPU. The targets are set for a real GPU.');
