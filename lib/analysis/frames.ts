// The findings about frames: how long they took, and what made the slowest ones slow.

import { processLabel } from '../model/display-names';
import { formatCount, formatCounted, formatDuration, formatPercent, printable } from '../util/text';
import { aboutProcess } from './finding-process';
import { describeExtras } from './extras';
import type { Extra } from '../query/contents/typical';
import type { Frames } from '../query/frames/frames';
import type { FrameSeries, ProcessFrames } from '../query/frames/process-frames';

export interface FrameTimes {
  medianNs: number;
  p95Ns: number;
  p99Ns: number;
  worstNs: number;
  worstFrame: number;
}

export type FrameFinding = { message: string; pid: number; host?: string } & (
  | {
      type: 'frames';
      count: number;
      /** How many of those the times leave out, because their draws were timed apart. */
      leftOut?: number;
      interval: FrameTimes;
      gpu: FrameTimes | null;
    }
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
      /** Present if the typical figures come from a sample of the frames, or of their work. */
      estimated?: true;
    }
);

export function frameFindings(allFrames: Frames): FrameFinding[] {
  const { budgetNs, lacksWork } = allFrames;
  const all = allFrames.finish();
  return all.flatMap((frames) => {
    const owner = all.length > 1 ? ` (${printable(processLabel(frames.process), 120)})` : '';
    const whyNoGpu = whyNoGpuTimes(frames, lacksWork);
    const ofBudget =
      budgetNs === Infinity
        ? []
        : [budgetFinding(frames, budgetNs, !whyNoGpu), ...slowFrameFindings(frames, !whyNoGpu)];
    return aboutProcess(frames.process, [timesFinding(frames, owner, lacksWork, whyNoGpu), ...ofBudget]);
  });
}

/** Says why a budget had no effect. */
export function frameWarnings(frames: Frames): string[] {
  if (frames.budgetNs === Infinity || frames.finish().length > 0) return [];
  return [
    'There is no whole frame to compare with the frame budget. A frame lasts from one present, or call of ' +
      'tracer.frame(), to the next.',
  ];
}

function timesOf(series: FrameSeries): FrameTimes {
  const [medianNs, p95Ns, p99Ns] = [0.5, 0.95, 0.99].map((share) => series.quantile(share));
  return { medianNs, p95Ns, p99Ns, worstNs: series.max, worstFrame: series.worstFrame };
}

function describeTimes({ medianNs, p95Ns, p99Ns, worstNs, worstFrame }: FrameTimes): string {
  const [median, p95, p99, worst] = [medianNs, p95Ns, p99Ns, worstNs].map(formatDuration);
  return `median ${median}, p95 ${p95}, p99 ${p99}, worst ${worst} (frame ${worstFrame})`;
}

function whyNoGpuTimes(frames: ProcessFrames, lacksWork: boolean): string | undefined {
  const { knowsGpuTimes, gpuTimes } = frames;
  if (!knowsGpuTimes) return 'a zone lasts for several frames. Use detail "submit" or finer';
  if (!frames.isTrue(gpuTimes.quantile(0.5))) return 'it is too short for the rounded timestamps';
  return lacksWork && gpuTimes.max === 0 ? 'none of their zones was timed' : undefined;
}

function timesFinding(
  frames: ProcessFrames,
  owner: string,
  lacksWork: boolean,
  whyNoGpu: string | undefined,
): FrameFinding {
  const { pid, hostLabel: host, detail } = frames.process;
  const [count, leftOut] = [frames.intervals.count + frames.disturbed, frames.disturbed || undefined];
  const interval = timesOf(frames.intervals);
  const gpu = whyNoGpu ? null : timesOf(frames.gpuTimes);
  const sentences = [
    `${formatCounted(count, 'frame')}${owner}. Time between frames: ${describeTimes(interval)}.`,
    gpu
      ? `GPU time${detail === 'zones' ? " in the program's zones" : ''}: ${describeTimes(gpu)}.`
      : `Their GPU time is unknown, because ${whyNoGpu}.`,
  ];
  if (leftOut)
    sentences.push(
      `These times leave out ${formatCounted(leftOut, 'frame')} in which single draws were timed.`,
    );
  if (gpu && lacksWork) sentences.push('That may be too low, because some zones were not timed.');
  if (gpu && frames.lateNs > 0)
    sentences.push(`That leaves out ${formatDuration(frames.lateNs)} of work that ended many frames later.`);
  return {
    type: 'frames',
    message: sentences.join(' '),
    pid,
    host,
    count,
    ...(leftOut && { leftOut }),
    interval,
    gpu,
  };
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
      : `${formatCount(count)} of ${formatCounted(of, 'frame')} (${formatPercent(count / of)}) went over ${budget}` +
        (gpuCount === null ? '.' : `, ${gpuCount ? formatCount(gpuCount) : 'none'} of them in GPU time.`);
  return { type: 'frameBudget', message, pid, host, budgetNs, count, of, gpuCount };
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
        ? describeExtras(extras, typical.estimated)
        : 'No kernel or host span took notably longer in it than in a typical frame.');
    return { type: 'slowFrame', message, pid, host, frame, intervalNs, gpuNs, extras, estimated };
  });
}
