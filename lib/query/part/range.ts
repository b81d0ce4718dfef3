// Turns a request for a part of a trace into times, and puts into words what they are.

import type { ProcessInfo } from '../../model/catalog';
import { GpuTracerError } from '../../util/errors';
import { formatCounted, formatDuration } from '../../util/text';
import type { TraceExtent } from '../extent';
import type { Position, ProcessSurvey, Survey } from './survey';

/** With more processes than this, one sentence stands for the warm-ups of all. */
const MAX_DESCRIBED_WARMUPS = 3;

/** Its times count from the origin of `extent`, and are infinite where the part has no limit. */
export interface PartRange {
  /** That of the whole trace. */
  readonly extent: TraceExtent;
  readonly fromNs: number;
  readonly toNs: number;
  /** When each process had warmed up, by {@link processKey}. */
  readonly warmNs: ReadonlyMap<string, number>;
  /** What there is to say besides the times. */
  readonly notes: readonly string[];
}

/** Tells a process from the others, and is the same in each pass over its trace. */
export function processKey({ host, pid, wallOffsetNs, command }: ProcessInfo): string {
  return `${host} ${pid} ${wallOffsetNs} ${command}`;
}

/** A place on the ruler. Three digits would not tell two places in a long trace apart. */
export function formatTime(ns: number): string {
  return ns >= 1e9 ? `${Number((ns / 1e9).toFixed(4))} s` : ns > 0 ? formatDuration(ns) : '0 s';
}

class RangeFinder {
  readonly #notes = new Set<string>();
  readonly #processes: ProcessSurvey[];

  constructor(
    private readonly survey: Survey,
    private readonly traceName: string,
  ) {
    this.#processes = [...survey.processes.values()];
  }

  find(): PartRange {
    const { extent, request } = this.survey;
    const { from, to } = request;
    const toName = this.#spell('to');
    const fromNs = from ? this.#timeOf(from, 'from') : -Infinity;
    const toNs = to ? this.#timeOf(to, 'to') : Infinity;
    if (fromNs > extent.lastSubmitNs) {
      throw this.#error(
        `${this.#spell('from')} ${from!.text} lies after the last submit, which is at ${this.#place(extent.lastSubmitNs)}. Give an earlier ` +
          'time, or a frame as in frame:10.',
      );
    }
    if (fromNs >= toNs) {
      throw this.#error(
        `${this.#spell('from')} ${from!.text} is at ${this.#place(fromNs)}, and ${toName} ${to!.text} is at ${this.#place(toNs)}. Give a later ${toName}.`,
      );
    }
    if (to && 'timeNs' in to && toNs > extent.endNs)
      this.#notes.add(`The trace ends before --to ${to.text}.`);
    const warmNs = request.skipWarmup ? this.#warmups() : new Map<string, number>();
    const firstWarmNs = this.#processes.reduce(
      (ns, { process, queues }) =>
        queues.size > 0 ? Math.min(ns, warmNs.get(processKey(process)) ?? -Infinity) : ns,
      Infinity,
    );
    if (!request.skipWarmup) return { extent, fromNs, toNs, warmNs, notes: [...this.#notes] };
    if (firstWarmNs >= toNs)
      throw this.#error(
        `the warm-up lasts until ${this.#place(firstWarmNs)}, which is past ${toName} ${to!.text}. Give a later ${toName}.`,
      );
    return { extent, fromNs: Math.max(fromNs, firstWarmNs), toNs, warmNs, notes: [...this.#notes] };
  }

  #timeOf(position: Position, flag: 'from' | 'to'): number {
    const { extent } = this.survey;
    // The first work was submitted a little before it began, which is before zero.
    if ('timeNs' in position) return position.timeNs === 0 ? -Infinity : extent.startNs + position.timeNs;

    const marksOf = ({ frames }: ProcessSurvey): number => frames.newest.ordinal;
    const withFrames = this.#processes.filter(marksOf).sort((a, b) => marksOf(b) - marksOf(a));
    if (withFrames.length === 0) {
      throw this.#error(
        `${this.#spell(flag)} ${position.text} names a frame, but there are none. Give a time such as 250ms, or call ` +
          'tracer.frame() in the program.',
      );
    }
    const [owner] = withFrames;
    if (withFrames.length > 1)
      this.#notes.add(`The frames are those of pid ${owner.process.pid}, which has most.`);
    const [first, last] = [owner.firstFrame, owner.frames.newest].map((frame) =>
      owner.frames.numberOf(frame),
    );
    if (flag === 'to' && position.frame > last) {
      this.#notes.add(`The trace ends in frame ${last}, before --to ${position.text}.`);
      return Infinity;
    }
    const frame = owner.frame(position.frame);
    if (!frame) throw this.#error(`there is no frame ${position.frame}. Give one from ${first} to ${last}.`);
    return (flag === 'from' ? frame.startNs : frame.endNs) + extent.offsetOf(owner.catalog);
  }

  #warmups(): Map<string, number> {
    const working = this.#processes.filter(({ queues }) => queues.size > 0);
    const warmNs = new Map<string, number>();
    const notes = working.map((survey) => {
      const whose = working.length > 1 ? ` of pid ${survey.process.pid}` : '';
      const warmup = this.#warmupOf(survey);
      if (!warmup) return `No work${whose} repeats, so none of it is skipped.`;
      warmNs.set(processKey(survey.process), warmup.endNs);
      return `The warm-up${whose} is skipped: ${warmup.description}`;
    });
    if (warmNs.size === 0) {
      throw this.#error(
        'no work is repeated after its first run, so nothing follows the warm-up. Trace more iterations, or leave ' +
          `out ${this.#spell('skipWarmup')}.`,
      );
    }
    if (notes.length > MAX_DESCRIBED_WARMUPS)
      this.#notes.add(
        `The warm-up of ${warmNs.size} of its ${notes.length} processes is skipped, each by itself.`,
      );
    else for (const note of notes) this.#notes.add(note);
    return warmNs;
  }

  #warmupOf({ queues, frames, catalog }: ProcessSurvey): { endNs: number; description: string } | undefined {
    const all = [...queues.values()];
    const hasKernels = all.some((queue) => queue.hasKernels);
    // A queue that only copies has nothing to warm up.
    const warmups = all.flatMap((queue) => (queue.hasKernels === hasKernels && queue.warmup()) || []);
    if (warmups.length === 0) return undefined;
    const { last } = warmups.reduce((a, b) => (b.last.timeNs > a.last.timeNs ? b : a));
    const lastSubmitNs = Math.max(...all.map(({ submitNs }) => submitNs));
    // The rest of the frame is skipped too, if any work follows it.
    const frame = last.frame && last.frame.endNs <= lastSubmitNs ? last.frame : undefined;
    const ownEndNs = frame?.endNs ?? last.nextNs;
    if (ownEndNs === Infinity) return undefined;

    const endNs = ownEndNs + this.survey.extent.offsetOf(catalog);
    const until = `all before ${frame ? `frame ${frames.numberOf(frame) + 1}, at ` : ''}${this.#place(endNs)}`;
    if (!hasKernels) {
      const advice =
        'That is a guess, because the trace shows no kernels. Use detail "dispatch", or give --from.';
      return { endNs, description: `${until}. ${advice}` };
    }
    const firstRunsNs = warmups.flatMap((warmup) => warmup.firstRunsNs);
    const late = firstRunsNs.filter((ns) => ns >= ownEndNs).length;
    const description =
      `${until}, with the first runs of ${formatCounted(firstRunsNs.length - late, 'kernel')}.` +
      (late > 0
        ? ` The part still holds the first run of ${formatCounted(late, 'kernel')} that came later.`
        : '');
    return { endNs, description };
  }

  #place(ns: number): string {
    return formatTime(ns - this.survey.extent.startNs);
  }

  #spell(option: string): string {
    return this.survey.request.dialect.spell(option);
  }

  #error(message: string): GpuTracerError {
    return new GpuTracerError(this.survey.request.dialect.code, `In ${this.traceName}, ${message}`);
  }
}

/** Throws if the trace has no such part. `traceName` is for that message. */
export function findRange(survey: Survey, traceName: string): PartRange {
  return new RangeFinder(survey, traceName).find();
}
