// The findings about frames: how long they took, and what made the slowest ones slow.

import type { Batch } from '../../model/batch';
import type { ProcessInfo } from '../../model/catalog';
import { processLabel } from '../../model/display-names';
import { survivesRounding } from '../../model/rounding';
import { formatCount, formatDuration, formatPercent, printable } from '../../util/text';
import { aboutProcess } from '../finding-process';
import type { Extra } from './contents';
import { type FrameListener, type FrameSeries, ProcessFrames } from './process-frames';

const MAX_NAME_LENGTH = 60;

export interface FrameTimes {
  medianNs: number;
  p95Ns: number;
  p99Ns: number;
  worstNs: number;
  worstFrame: number;
}

export type FrameFinding = { message: string; pid: number; host?: string } & (
  | { type: 'frames'; count: number; interval: FrameTimes; gpu: FrameTimes | null }
  | {
      type: 'frameBudget';
      budgetNs: number;
      count: number;
      of: number;
      /** How many frames were over the budget in GPU time. */
      gpuCount: number | null;
    }
  | {
      type: 'slowFrame';
      frame: number;
      intervalNs: number;
      gpuNs: number | null;
      extras: Extra[];
      /** Present if the typical figures come from a sample of the frames. */
      estimated?: true;
    }
);

/** Gathers the frames of each process over any number of batches. */
export class FrameFindings {
  readonly #processes = new Map<ProcessInfo, ProcessFrames>();
  #lacksWork = false;

  constructor(
    private readonly budgetNs = Infinity,
    private readonly onFrame?: FrameListener,
  ) {}

  add({ marks, slices, catalog, dropped, evicted, untimable }: Batch): void {
    const processes = this.#processes;
    this.#lacksWork ||= dropped + evicted > untimable;
    for (const mark of marks) {
      if (mark.type !== 'frame') continue;
      const { process } = mark;
      if (!processes.has(process))
        processes.set(process, new ProcessFrames(process, this.budgetNs, this.onFrame));
      processes.get(process)!.addMark(mark.timeNs);
    }
    if (processes.size === 0) return;
    for (const mark of marks) {
      if (mark.type === 'window') processes.get(mark.process)?.addWindow(mark.id, mark.timeNs, mark.endNs);
      if (mark.type === 'hostSpan') processes.get(mark.process)?.addHostSpan(mark);
    }
    let trackIndex = -1;
    let frames: ProcessFrames | undefined;
    for (const { columns, from, to } of slices) {
      for (let row = from; row < to; row++) {
        if (columns.track[row] !== trackIndex) {
          const { queue, process } = catalog.tracks[(trackIndex = columns.track[row])];
          frames = queue ? processes.get(process) : undefined;
          if (frames && queue?.roundingNs) frames.roundingNs = queue.roundingNs;
        }
        frames?.addZone(columns, row);
      }
    }
    for (const each of processes.values()) each.trim();
  }

  list(): FrameFinding[] {
    const all = this.#withFrames();
    return all.flatMap((frames) => {
      const owner =
        all.length > 1 ? ` (${printable(processLabel(frames.process), 2 * MAX_NAME_LENGTH)})` : '';
      const whyNoGpu = whyNoGpuTimes(frames, this.#lacksWork);
      const times = timesFinding(frames, owner, this.#lacksWork, whyNoGpu);
      const ofBudget =
        this.budgetNs === Infinity
          ? []
          : [budgetFinding(frames, this.budgetNs, !whyNoGpu), ...slowFrameFindings(frames, !whyNoGpu)];
      return aboutProcess(frames.process, [times, ...ofBudget]);
    });
  }

  /** Says why a budget had no effect. */
  warnings(): string[] {
    if (this.budgetNs === Infinity || this.#withFrames().length > 0) return [];
    return [
      'There is no whole frame to compare with the frame budget. A frame lasts from one present, or call of ' +
        'tracer.frame(), to the next.',
    ];
  }

  #withFrames(): ProcessFrames[] {
    const all = [...this.#processes.values()];
    for (const frames of all) frames.finish();
    return all.filter(({ intervals }) => intervals.count > 0);
  }
}

function timesOf(series: FrameSeries): FrameTimes {
  const [medianNs, p95Ns, p99Ns] = [0.5, 0.95, 0.99].map((share) => series.quantile(share));
  return { medianNs, p95Ns, p99Ns, worstNs: series.max, worstFrame: series.worstFrame };
}

function describeTimes({ medianNs, p95Ns, p99Ns, worstNs, worstFrame }: FrameTimes): string {
  const [median, p95, p99, worst] = [medianNs, p95Ns, p99Ns, worstNs].map(formatDuration);
  return `median ${median}, p95 ${p95}, p99 ${p99}, worst ${worst} (frame ${worstFrame})`;
}

function countOfFrames(count: number): string {
  return `${formatCount(count)} ${count === 1 ? 'frame' : 'frames'}`;
}

function whyNoGpuTimes(
  { knowsGpuTimes, gpuTimes, roundingNs }: ProcessFrames,
  lacksWork: boolean,
): string | undefined {
  if (!knowsGpuTimes) return 'a zone lasts for several frames. Use detail "submit" or finer';
  if (!survivesRounding(roundingNs, gpuTimes.quantile(0.5)))
    return 'it is too short for the rounded timestamps';
  return lacksWork && gpuTimes.max === 0 ? 'none of their zones was timed' : undefined;
}

function timesFinding(
  frames: ProcessFrames,
  owner: string,
  lacksWork: boolean,
  whyNoGpu: string | undefined,
): FrameFinding {
  const { pid, hostLabel: host, detail } = frames.process;
  const { count } = frames.intervals;
  const interval = timesOf(frames.intervals);
  const gpu = whyNoGpu ? null : timesOf(frames.gpuTimes);
  const sentences = [
    `${countOfFrames(count)}${owner}. Time between frames: ${describeTimes(interval)}.`,
    gpu
      ? `GPU time${detail === 'zones' ? " in the program's zones" : ''}: ${describeTimes(gpu)}.`
      : `Their GPU time is unknown, because ${whyNoGpu}.`,
  ];
  if (gpu && lacksWork) sentences.push('That may be too low, because some zones were not timed.');
  if (gpu && frames.lateNs > 0)
    sentences.push(`That leaves out ${formatDuration(frames.lateNs)} of work that ended many frames later.`);
  return { type: 'frames', message: sentences.join(' '), pid, host, count, interval, gpu };
}

function budgetFinding(frames: ProcessFrames, budgetNs: number, knowsGpuTimes: boolean): FrameFinding {
  const { pid, hostLabel: host } = frames.process;
  const of = frames.intervals.count;
  const count = frames.overBudget;
  const gpuCount = knowsGpuTimes ? frames.gpuTimes.overBudget : null;
  const budget = `the budget of ${formatDuration(budgetNs)}`;
  const message =
    count === 0
      ? `No frame went over ${budget}.`
      : `${formatCount(count)} of ${countOfFrames(of)} (${formatPercent(count / of)}) went over ${budget}` +
        (gpuCount === null ? '.' : `, ${gpuCount ? formatCount(gpuCount) : 'none'} of them in GPU time.`);
  return { type: 'frameBudget', message, pid, host, budgetNs, count, of, gpuCount };
}

function describeExtra(
  { name, kind, count, totalNs, typicalCount, typicalNs }: Extra,
  about: string,
): string {
  if (kind === 'samples') {
    const typically = typicalCount === 0 ? 'none' : `about ${formatDuration(typicalNs)}`;
    return `"${printable(name, MAX_NAME_LENGTH)}" on the host for about ${formatDuration(totalNs)} (typically ${typically})`;
  }
  const usage = (ns: number, runs: number): string =>
    formatDuration(ns) + (count === typicalCount || runs === 1 ? '' : ` in ${formatCount(runs)} runs`);
  const inOne = count !== typicalCount && typicalCount === 1 ? ' in 1' : '';
  const typical = typicalCount === 0 ? 'none' : about + usage(typicalNs, typicalCount) + inOne;
  const where = kind === 'hostSpan' ? 'host' : 'GPU';
  return `"${printable(name, MAX_NAME_LENGTH)}" on the ${where} for ${usage(totalNs, count)} (typically ${typical})`;
}

function slowFrameFindings(
  { process, worst, typical }: ProcessFrames,
  knowsGpuTimes: boolean,
): FrameFinding[] {
  const { pid, hostLabel: host } = process;
  const estimated = typical.estimated || undefined;
  return worst.map(({ number: frame, intervalNs, gpuNs: timedNs, contents }) => {
    const gpuNs = knowsGpuTimes ? timedNs : null;
    const extras = typical.extrasOf(contents, Math.max(intervalNs, timedNs));
    const message =
      `Frame ${frame} took ${formatDuration(intervalNs)}` +
      (gpuNs === null ? '. ' : `, with ${formatDuration(gpuNs)} of GPU time. `) +
      (extras.length > 0
        ? `It held ${extras.map((extra) => describeExtra(extra, estimated ? 'about ' : '')).join(', ')}.`
        : 'No kernel or host span took notably longer in it than in a typical frame.');
    return { type: 'slowFrame', message, pid, host, frame, intervalNs, gpuNs, extras, estimated };
  });
}
