// `run --gpu-metrics`: has the GPUs sampled while the subject runs, and appends the samples to its trace.

import { closeSync, constants, existsSync, fstatSync, openSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { FileForm } from '../../format/file-form';
import { encodeMetricSamples, type MetricSamples } from '../../format/gpu-metrics';
import { END_OF_RUN_BYTES, OLDER_SUFFIX } from '../../format/records';
import { endRecord, processRecord, warningRecord } from '../../format/trace-records';
import { MetricSampling } from '../../sources/native/gpu-metrics/sampling';
import { loadNative } from '../../sources/native/load';
import { nowNs } from '../../sources/v8/clock';
import {
  type Append,
  appendAll,
  appendAndRotate,
  appendUntilFull,
} from '../../sources/webgpu/queries/appenders';
import { messageOf } from '../../util/errors';
import { pathRules } from '../../util/path-rules';
import { sum } from '../../util/sum';
import type { RunSettings } from '../settings/table';

/** Sampling goes on for this long after --duration, for a browser's start and for work that is still running. */
const LATE_WORK_NS = 3e9;
/** A page's first records may come this long after their work, so this many reads are held back until then. */
const MAX_EARLY_READS = 20;

type Settings = Pick<RunSettings, 'delay' | 'duration' | 'maxSize' | 'keep' | 'hostName'>;

/** The core library rotates and fills the trace under a lock of the file, which `append` does not take. */
function underNativeLock(path: string, append: Append): Append {
  return (records, timeNs) => {
    for (;;) {
      const file = openSync(path, constants.O_WRONLY | constants.O_CREAT);
      try {
        loadNative().addon.lockAgainstAppenders(file);
        if (fstatSync(file).ino === statSync(path, { throwIfNoEntry: false })?.ino)
          return append(records, timeNs);
      } finally {
        closeSync(file);
      }
    }
  };
}

/** The older part is looked for last, because a rotation may move the trace there at any time. */
const isEmpty = (path: string): boolean =>
  !statSync(path, { throwIfNoEntry: false })?.size && !existsSync(path + OLDER_SUFFIX);

function appenderFor(path: string, { maxSize, keep }: Settings): Append {
  if (!maxSize) return appendAll(path);
  const limited = keep === 'newest' ? appendAndRotate : appendUntilFull;
  return underNativeLock(path, limited(path, Math.floor(maxSize) - END_OF_RUN_BYTES));
}

export class RunMetrics {
  /** After finish(), those that the trace could not take. */
  readonly warnings: string[] = [];
  readonly #form = new FileForm(pathRules());
  #sampling!: MetricSampling;
  #finished: Promise<void> | undefined;
  /** Undefined while it takes no samples. */
  #trace: { path: string; append: Append; startNs: number } | undefined;
  readonly #waiting: Uint8Array[] = [];
  #hasWritten = false;

  private constructor(private readonly settings: Settings) {}

  static async start(settings: Settings): Promise<RunMetrics> {
    const self = new RunMetrics(settings);
    self.#sampling = await MetricSampling.start((samples) => self.#add(samples));
    return self;
  }

  /** Call it just before the subject starts. */
  writeTo(path: string): void {
    this.#trace = { path, append: appenderFor(path, this.settings), startNs: nowNs() };
  }

  /** Call it when the subject has ended. */
  finish(): Promise<void> {
    return (this.#finished ??= this.#sampling.stop().then(() => {
      const problems = [...new Set(this.#sampling.statuses().flatMap(({ problem }) => problem ?? []))];
      this.#waiting.push(...problems.map(warningRecord), endRecord(nowNs()));
      this.#flush();
      if (!this.#hasWritten || !this.#trace) this.warnings.push(...problems);
      this.#trace = undefined;
    }));
  }

  #add(samples: MetricSamples): void {
    const { delay = 0, duration = Infinity } = this.settings;
    const fromNs = (this.#trace?.startNs ?? Infinity) + 1e9 * delay;
    if (samples.timeNs > fromNs + 1e9 * duration + LATE_WORK_NS) return void this.finish();
    if (samples.timeNs + sum(samples.durationsNs) < fromNs) return;
    if (this.#waiting.push(encodeMetricSamples(samples)) > MAX_EARLY_READS) this.#waiting.shift();
    this.#flush();
  }

  /** A trace to which the subject has written nothing stays empty, so that the summary says why. */
  #flush(): void {
    if (!this.#trace) return;
    const { path, append } = this.#trace;
    try {
      if (!this.#hasWritten && isEmpty(path)) return;
      const facts = {
        pid: process.pid,
        command: 'GPU metrics',
        host: hostname(),
        showsHost: this.settings.hostName,
      };
      const records = [
        ...(this.#hasWritten ? [] : [processRecord(facts, nowNs())]),
        ...this.#waiting.splice(0),
      ];
      this.#hasWritten = true;
      if (
        append(
          records.map((record) => this.#form.of(record)),
          nowNs(),
        )
      )
        return;
    } catch (error) {
      this.warnings.push(
        `The GPU metrics end early, because the trace cannot be written: ${messageOf(error)}.`,
      );
    }
    this.#trace = undefined;
    void this.finish();
  }
}
