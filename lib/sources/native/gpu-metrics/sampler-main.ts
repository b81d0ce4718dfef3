// The process that samples one GPU, whose number is its argument. It ends when its parent disconnects or dies.

import { setTimeout } from 'node:timers/promises';
import { GPU_METRICS, type GpuMetric, type MetricSamples } from '../../../format/gpu-metrics';
import { loadNative, ownCorePath } from '../load';
import { NVIDIA_METRICS } from './nvidia-metrics';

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
  /** The most that its memory can move in a second, or 0 if the driver does not say. */
  readonly peakBytes: number;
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

const wholeOf = (metric: GpuMetric, { peakBytes }: SampledGpu): number =>
  NVIDIA_METRICS[metric].whole ?? peakBytes;

/** Splits what the native side gives at each gap. A row has a start, a duration and the metrics. */
class Splitter {
  /** Of the last sample. */
  endNs: number | undefined;
  #cpuUs = 0;

  constructor(
    private readonly gpu: SampledGpu,
    private readonly metrics: readonly GpuMetric[],
  ) {
    this.#takeCpuNs();
  }

  split(numbers: Float64Array): MetricSamples[] {
    const stride = 2 + this.metrics.length;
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
    const columnOf = (metric: GpuMetric, index: number): number[] =>
      rows.map((row) => Math.max(0, row[2 + index] / wholeOf(metric, this.gpu) || 0));
    return {
      gpu: this.gpu.uuid,
      device: this.gpu.name,
      gpus: this.gpu.count,
      intervalNs: INTERVAL_NS,
      lost,
      cpuNs: this.#takeCpuNs(),
      peakGbPerSecond: this.gpu.peakBytes / 1e9,
      timeNs: rows[0][0],
      durationsNs: rows.map((row) => row[1]),
      shares: Object.fromEntries(this.metrics.map((metric, index) => [metric, columnOf(metric, index)])),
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

  const added = GPU_METRICS.filter(
    (metric) => wholeOf(metric, gpu) > 0 && NVIDIA_METRICS[metric].names.some((name) => sampler.add(name)),
  );
  if (added.length === 0) return 'it has none of the counters that gpu-tracer knows. Upgrade gpu-tracer.';
  const refusal = sampler.start(INTERVAL_NS);
  if (refusal) return refusal;
  const splitter = new Splitter(gpu, added);
  await send({ type: 'started', metrics: added });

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
