// The process that samples one GPU, whose number is its argument. It ends when its parent disconnects or dies.

import { setTimeout } from 'node:timers/promises';
import { GPU_METRICS, type GpuMetric, type MetricSamples } from '../../../format/gpu-metrics';
import { loadNative, ownCorePath } from '../load';
import { NVIDIA_METRICS, PEAK_NAMES } from './nvidia-metrics';

/** CUPTI needs about 0.15 ms of one core for each sample of a large GPU, so it could not follow twice this rate. */
const INTERVAL_NS = 250_000;
/** The native side has room for the samples of twice this time. */
const READ_EVERY_MS = 100;
/** A loss shows only as a gap before a later sample. So it reads on until one ends this near the stop, or gives up. */
const [NEAR_STOP_NS, LAST_READS, LAST_READ_EVERY_MS] = [1e6, 4, 5];

export interface SampledGpu {
  readonly name: string;
  readonly uuid: string;
  /** How many GPUs there are. */
  readonly count: number;
}

export type SamplerMessage =
  | { type: 'found'; gpu: SampledGpu }
  | { type: 'started'; metrics: GpuMetric[] }
  | { type: 'samples'; samples: MetricSamples }
  /** A cause and a remedy. */
  | { type: 'failed'; failure: string };

/** It waits while the parent does not read, so that samples are lost and do not pile up. */
const send = (message: SamplerMessage): Promise<unknown> =>
  new Promise((done) => process.send!(message, undefined, undefined, done));

/** Splits what the native side gives at each gap. A row has a start, a duration, the metrics, and perhaps the peak. */
class Splitter {
  /** Of the last sample. */
  endNs: number | undefined;
  /** Those that it gives. Bytes make no share without the peak, for which a Turing's pass has no room. */
  readonly metrics: GpuMetric[];
  #cpuUs = 0;

  constructor(
    private readonly gpu: SampledGpu,
    private readonly columns: readonly GpuMetric[],
    private readonly hasPeak: boolean,
  ) {
    this.metrics = columns.filter((metric) => hasPeak || NVIDIA_METRICS[metric].whole);
    this.#takeCpuNs();
  }

  split(numbers: Float64Array): MetricSamples[] {
    const stride = 2 + this.columns.length + Number(this.hasPeak);
    const runs: { lost: number; rows: Float64Array[] }[] = [];
    for (let at = 0; at < numbers.length; at += stride) {
      const row = numbers.subarray(at, at + stride);
      const gapNs = row[0] - (this.endNs ?? row[0]);
      const lost = Math.max(0, Math.round(gapNs / row[1]));
      if (runs.length === 0 || Math.abs(gapNs) > 1000) runs.push({ lost, rows: [] });
      runs.at(-1)!.rows.push(row);
      this.endNs = row[0] + row[1];
    }
    return runs.map(({ lost, rows }) => this.#samplesOf(rows, lost));
  }

  #samplesOf(rows: Float64Array[], lost: number): MetricSamples {
    const peak = this.hasPeak ? Math.max(...rows.map((row) => row.at(-1)! || 0)) : 0;
    const columnOf = (metric: GpuMetric): number[] => {
      const [at, whole] = [
        2 + this.columns.indexOf(metric),
        NVIDIA_METRICS[metric].whole ?? (peak || Infinity),
      ];
      return rows.map((row) => Math.max(0, row[at] / whole || 0));
    };
    return {
      gpu: this.gpu.uuid,
      device: this.gpu.name,
      gpus: this.gpu.count,
      intervalNs: INTERVAL_NS,
      lost,
      cpuNs: this.#takeCpuNs(),
      peakGbPerSecond: peak / 1e9,
      timeNs: rows[0][0],
      durationsNs: rows.map((row) => row[1]),
      shares: Object.fromEntries(this.metrics.map((metric) => [metric, columnOf(metric)])),
    };
  }

  #takeCpuNs(): number {
    const [{ user, system }, beforeUs] = [process.cpuUsage(), this.#cpuUs];
    return 1000 * ((this.#cpuUs = user + system) - beforeUs);
  }
}

/** Returns why it had to stop, if it was not asked to. */
async function sample(ordinal: number): Promise<string | undefined> {
  const sampler = new (loadNative().addon.MetricSampler)(ownCorePath());
  const { failure, ...gpu } = sampler.open(ordinal);
  await send({ type: 'found', gpu });
  if (failure) return failure;

  const addOne = (names: readonly string[]): boolean => names.some((name) => sampler.add(name));
  const added = GPU_METRICS.filter((metric) => addOne(NVIDIA_METRICS[metric].names));
  const hasPeak = addOne(PEAK_NAMES);
  if (added.length === 0) return 'it has none of the counters that gpu-tracer knows. Upgrade gpu-tracer.';
  const refusal = sampler.start(INTERVAL_NS);
  if (refusal) return refusal;
  const splitter = new Splitter(gpu, added, hasPeak);
  await send({ type: 'started', metrics: splitter.metrics });

  const stop = new AbortController();
  let stopNs = Infinity;
  process.once('message', () => ((stopNs = Number(process.hrtime.bigint())), stop.abort()));
  for (let lastReads = 0, readMs = performance.now(); lastReads < LAST_READS;) {
    const waitMs = Math.max(0, readMs + READ_EVERY_MS - performance.now());
    if (lastReads > 0) await setTimeout(LAST_READ_EVERY_MS);
    else await setTimeout(waitMs, undefined, { signal: stop.signal }).catch(() => {});
    if (stop.signal.aborted) lastReads++;
    readMs = performance.now();
    const numbers = sampler.read();
    if (typeof numbers === 'string') return numbers;
    for (const samples of splitter.split(numbers)) await send({ type: 'samples', samples });
    if ((splitter.endNs ?? 0) > stopNs - NEAR_STOP_NS) break;
  }
  return undefined;
}

// The driver takes the counters back from a process that is killed, and CUPTI's own way out takes much longer.
const end = (): boolean => process.kill(process.pid, 'SIGKILL');
process.on('disconnect', end);
if (!process.connected) end();
void sample(Number(process.argv[2]))
  .then((failure) => failure && send({ type: 'failed', failure }))
  .then(() => process.disconnect());
