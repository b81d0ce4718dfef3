// Writes traces as `run --gpu-metrics` does, of kernels whose true rates are known.
const { GPU_METRICS, encodeMetricSamples } = require('../../dist/format/gpu-metrics');
const { ORIGIN_NS, writeTrace } = require('./outputs/trace-writer');

const GPU = '00000000-1111-2222-3333-444444444444';
const [INTERVAL_NS, PEAK_GB_PER_SECOND, SAMPLES_OF_A_READ] = [250_000, 2000, 400];

/** The shares of the GPU's peak that two kinds of kernel have while they run. */
const RATES = {
  streaming: { memoryRead: 0.6, memoryWrite: 0.3, occupancy: 0.8, issue: 0.1, l2: 0.4, l1: 0.2 },
  computing: { memoryRead: 0.04, memoryWrite: 0.01, occupancy: 0.5, issue: 0.85, l2: 0.05, l1: 0.3 },
};

/** Lays out `kernels` one after the other, `times` over. Each is `{ name, ns, rates }` and any other fields of a zone. */
function runsOf(kernels, { times = 1, start = 1e6, gapNs = 0, pauseNs = 0 } = {}) {
  const runs = [];
  for (let round = 0; round < times; round++, start += pauseNs)
    for (const { ns, ...kernel } of kernels) {
      runs.push({ ...kernel, start, end: start + ns });
      start += ns + gapNs;
    }
  return runs;
}

/** For each metric, its share in each of `count` samples. A run keeps all multiprocessors active, unless it says otherwise. */
function sharesOf(runs, metrics, fromNs, count) {
  const shares = Object.fromEntries(metrics.map((metric) => [metric, new Array(count).fill(0)]));
  for (const { start, end, rates: given } of runs) {
    const rates = { multiprocessors: 1, ...given };
    const first = Math.max(0, Math.floor((start - fromNs) / INTERVAL_NS));
    for (let i = first, at; i < count && (at = fromNs + i * INTERVAL_NS) < end; i++) {
      const part = (Math.min(end, at + INTERVAL_NS) - Math.max(start, at)) / INTERVAL_NS;
      for (const metric of metrics) shares[metric][i] += part * (rates[metric] ?? 0);
    }
  }
  return shares;
}

/**
 * The records of the samples that follow from `runs`, each as `{ end, record }`.
 * - `fromNs`, `toNs`: when sampling begins and ends.
 * - `lost`: a list of `[fromNs, toNs]`. The samples that begin in one are lost.
 * - `offsetNs`: by how much the samples' clock is ahead of the zones'.
 * - `change(share, metric)`: what is measured for a true share, as with noise.
 * - `metrics`: those that the GPU has. Any other option is a field of MetricSamples.
 */
function sampleRecords(runs, options = {}) {
  const {
    fromNs = -2e6,
    toNs = runs.reduce((last, { end }) => Math.max(last, end), 0) + 2e6,
    lost: lostTimes = [],
    offsetNs = 0,
    change = (share) => share,
    metrics = GPU_METRICS,
    ...fields
  } = options;
  const count = Math.ceil((toNs - fromNs) / INTERVAL_NS);
  const shares = Object.entries(sharesOf(runs, metrics, fromNs, count));
  const startOf = (sample) => fromNs + sample * INTERVAL_NS;
  const isLost = (sample) => lostTimes.some(([from, to]) => startOf(sample) >= from && startOf(sample) < to);
  const records = [];
  for (let from = 0, to = 0; ; from = to) {
    while (from < count && isLost(from)) from++;
    if (from === count) return records;
    const lost = from - to;
    for (to = from; to < Math.min(count, from + SAMPLES_OF_A_READ) && !isLost(to);) to++;
    const record = encodeMetricSamples({
      gpu: GPU,
      device: 'Test GPU',
      gpus: 1,
      intervalNs: INTERVAL_NS,
      lost,
      cpuNs: 0,
      peakGbPerSecond: PEAK_GB_PER_SECOND,
      timeNs: ORIGIN_NS + BigInt(startOf(from) + offsetNs),
      durationsNs: new Array(to - from).fill(INTERVAL_NS),
      shares: Object.fromEntries(
        shares.map(([metric, all]) => [metric, all.slice(from, to).map((share) => change(share, metric))]),
      ),
      ...fields,
    });
    records.push({ end: startOf(to), record });
  }
}

/**
 * Writes a trace in which each of `runs` is a submission, and returns `file`. A run is a zone with `rates`, and perhaps
 * a `queue`. One that is `foreign` is in the samples only. One with a `chance`, in millionths, may be `untimed`.
 * `submitted` and `seen` are when the host submitted it and saw it complete.
 * The options are those of sampleRecords(), and:
 * - `order`: whether the samples come in the file "before" all zones, "after" them, or "among" them.
 * - `app`: the options of the program's process.
 */
function writeMetricsTrace(file, runs, { order = 'among', app: appOptions, ...options } = {}) {
  return writeTrace(file, (addProcess) => {
    const app = addProcess({ traits: { gpu: GPU }, ...appOptions });
    const sampler = addProcess({ pid: 99, command: 'GPU metrics', hasDevice: false });
    const records = sampleRecords(runs, options).reverse();
    const writeUntil = (ns) => {
      while (records.length > 0 && records.at(-1).end <= ns) sampler.append(sampler, records.pop().record);
    };
    for (const { queue, foreign, chance, untimed, submitted, seen, ...zone } of runs) {
      writeUntil({ before: Infinity, among: zone.start, after: -Infinity }[order]);
      const zones = [untimed ? { name: zone.name } : zone];
      if (!foreign) app.submit({ queue, start: zone.start, end: zone.end, submitted, seen, zones, chance });
    }
    writeUntil(Infinity);
  });
}

module.exports = { GPU, INTERVAL_NS, PEAK_GB_PER_SECOND, RATES, runsOf, sampleRecords, writeMetricsTrace };
