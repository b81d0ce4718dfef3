// Samples the hardware counters of every GPU that CUDA shows, each in a process of its own.
//
//   const sampling = await MetricSampling.start((samples) => ...);
//   ...
//   await sampling.stop();   // the last samples have come
//   sampling.statuses();

import { fork } from 'node:child_process';
import { join } from 'node:path';
import type { GpuMetric, MetricSamples } from '../../../format/gpu-metrics';
import { printable } from '../../../util/text';
import { canTraceCuda, CUDA_VARIABLE } from '../cuda';
import { CORE_VARIABLE, hasNative, RUN_TRACE_VARIABLE } from '../load';
import type { SampledGpu, SamplerMessage } from './sampler-main';

/** A sampler that takes longer to start, or to give its last samples, hangs in the driver. */
const [START_MS, STOP_MS] = [20_000, 3000];

/** These would load a tracer, or the program's own code, into the sampler. */
const DROPPED_VARIABLES = ['NODE_OPTIONS', CUDA_VARIABLE, CORE_VARIABLE, RUN_TRACE_VARIABLE];

type OnSamples = (samples: MetricSamples) => void;

class SamplerProcess {
  gpu: SampledGpu | undefined;
  /** Undefined unless it has started. */
  metrics: GpuMetric[] | undefined;
  failure: string | undefined;
  /** Resolves to the number of GPUs, which is 0 if it cannot tell. */
  readonly count: Promise<number>;
  /** Resolves once it samples, or has ended. */
  readonly started: Promise<unknown>;
  readonly #ended: Promise<unknown>;
  readonly #child;
  #isStopping = false;

  constructor(ordinal: number, onSamples: OnSamples) {
    const child = (this.#child = fork(join(__dirname, 'sampler-main.js'), [`${ordinal}`], {
      // A terminal's signals must not reach it, because the command may go on after them.
      detached: true,
      env: Object.fromEntries(
        Object.entries(process.env).filter(([name]) => !DROPPED_VARIABLES.includes(name)),
      ),
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    }));
    child.on('message', (message: SamplerMessage) => {
      if (message.type === 'found') this.gpu = message.gpu;
      else if (message.type === 'started') this.metrics = message.metrics;
      else if (message.type === 'failed') this.failure = message.failure;
      else onSamples(message.samples);
      child.emit(message.type);
    });
    this.#ended = new Promise((done) => {
      const end = (how: unknown): void => {
        // It kills itself when it is done.
        if (!this.#isStopping || how !== 'SIGKILL')
          this.failure ??= `its sampler ended with ${how as string}. Update the driver and CUPTI.`;
        done(0);
      };
      child
        .on('error', ({ message }) => end(message))
        .on('close', (status, signal) => end(signal ?? `status ${status}`));
      child.on('abandoned', done);
    });
    const next = (type: string): Promise<unknown> => new Promise((done) => child.once(type, done));
    this.count = Promise.race([next('found').then(() => this.gpu!.count), this.#ended.then(() => 0)]);
    this.started = this.#within(START_MS, Promise.race([next('started'), this.#ended]));
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    this.#child.send('stop', () => {});
    await this.#within(STOP_MS, this.#ended);
  }

  /** A process that is stuck in a driver may outlive even SIGKILL, so nothing waits for its end. */
  async #within(ms: number, event: Promise<unknown>): Promise<void> {
    const timer = setTimeout(() => {
      this.failure ??= `the driver gave its sampler no answer in ${ms / 1000} s. Check that nvidia-smi works.`;
      this.#child.kill('SIGKILL');
      this.#child.unref();
      if (this.#child.connected) this.#child.disconnect();
      this.#child.emit('abandoned');
    }, ms);
    await event;
    clearTimeout(timer);
  }
}

/** What came of sampling one GPU. */
export interface SamplerStatus {
  /** Undefined if no GPU was found. */
  readonly device: string | undefined;
  /** None if it never started. */
  readonly metrics: readonly GpuMetric[];
  /** Why it did not start or had to stop, and what to do, as a sentence. */
  readonly problem: string | undefined;
}

export class MetricSampling {
  private constructor(private readonly samplers: readonly SamplerProcess[]) {}

  /** Resolves once each GPU is sampled or has failed. It never rejects. */
  static async start(onSamples: OnSamples): Promise<MetricSampling> {
    if (!canTraceCuda() || !hasNative()) return new MetricSampling([]);
    const samplers = [new SamplerProcess(0, onSamples)];
    for (const count = await samplers[0].count; samplers.length < count;)
      samplers.push(new SamplerProcess(samplers.length, onSamples));
    await Promise.all(samplers.map(({ started }) => started));
    return new MetricSampling(samplers);
  }

  get isRunning(): boolean {
    return this.samplers.some(({ metrics, failure }) => metrics && !failure);
  }

  async stop(): Promise<void> {
    await Promise.all(this.samplers.map((sampler) => sampler.stop()));
  }

  statuses(): SamplerStatus[] {
    if (this.samplers.length === 0) {
      const problem =
        "There are no GPU metrics: they need Linux, gpu-tracer's native library, and a GPU of NVIDIA's.";
      return [{ device: undefined, metrics: [], problem }];
    }
    return this.samplers.map(({ gpu, metrics = [], failure }, ordinal) => {
      const device = gpu?.name || undefined;
      const of = device
        ? ` of ${printable(device)}${this.samplers.length > 1 ? ` (GPU ${ordinal})` : ''}`
        : '';
      const what = metrics.length > 0 ? `The GPU metrics${of} end early` : `There are no GPU metrics${of}`;
      return { device, metrics, problem: failure && `${what}, because ${failure}` };
    });
  }
}
