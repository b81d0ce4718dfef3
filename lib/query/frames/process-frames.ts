import type { Catalog, FrameMark, HostSpan, ProcessInfo, ThreadInfo } from '../../model/catalog';
import { survivesRounding } from '../../model/rounding';
import { Distribution } from '../../stats/distribution';
import { firstIndex } from '../../util/first-index';
import { LazyMap } from '../../util/lazy-map';
import { BusyTime } from '../busy-time';
import { explainPromises } from '../gaps/explain-gap';
import { Contents } from '../contents/contents';
import { Ingredients } from '../contents/ingredients';
import { Typical } from '../contents/typical';
import type { ZoneRow } from '../zone-row';
import { type Frame, FrameList, MAX_FRAMES_IN_FLIGHT } from './frame-list';

/** Once the open frames hold this many submissions and names, the oldest are counted and forgotten. */
const MAX_ENTRIES = 10_000;
/** This many frames before the latest with work stay open in any case, for queues that finish later. */
const MIN_OPEN_FRAMES = 64;
/** A host span that lasts for more frames than this is not what made one of them slow. */
const MAX_FRAMES_OF_SPAN = 64;
/** A frame keeps this many host spans and submissions to judge its promises by. With more, those get no time. */
const MAX_KEPT_IN_FRAME = 20_000;
/** A kept host span takes this part of MAX_ENTRIES. */
const ENTRIES_OF_SPAN = 1 / 16;
const MAX_LONG_WINDOWS = 1 << 16;
const WORST_FRAMES = 3;

/** A frame to which work may still be added. */
class OpenFrame implements Frame {
  endNs = Infinity;
  isPause = false;
  isDisturbed = false;
  /** Its part of MAX_ENTRIES. */
  entries = 0;
  busy: BusyTime | undefined;
  /** Only a frame that has a budget keeps these. */
  contents: Contents | undefined;
  spans: HostSpan[] | undefined;
  submissions: { submitNs: number; endNs: number }[] | undefined;

  constructor(
    readonly ordinal: number,
    readonly startNs: number,
  ) {}
}

export interface CountedFrame {
  readonly number: number;
  readonly startNs: number;
  readonly intervalNs: number;
  readonly gpuNs: number;
  readonly contents: Contents;
  /** Its draws were timed apart, which makes its own times untrue. */
  readonly isDisturbed: boolean;
}

/** Is told of each whole frame. Those of one process come in time order. */
export type FrameListener = (frames: ProcessFrames, frame: CountedFrame) => void;

/** One time for each frame. */
export class FrameSeries extends Distribution {
  worstFrame = 0;
  overBudget = 0;

  addFrame(number: number, timeNs: number, budgetNs: number): void {
    if (this.count === 0 || timeNs > this.max) this.worstFrame = number;
    if (timeNs > budgetNs) this.overBudget++;
    this.add(timeNs);
  }
}

const NO_CONTENTS = new Contents();

/** Adds up the frames of one process, in memory that does not grow with their number. */
export class ProcessFrames {
  readonly intervals = new FrameSeries();
  readonly gpuTimes = new FrameSeries();
  readonly typical = new Typical();
  /** The slowest of the frames that are over the budget, slowest first. */
  readonly worst: CountedFrame[] = [];
  /** How many frames are over the budget in either of their times. */
  overBudget = 0;
  /** How many frames have no part in any of the above, because they were disturbed. */
  disturbed = 0;
  /** The time of work that finished so late that its frame had been counted. */
  lateNs = 0;
  /** False if some work was timed only as part of a window that lasts for several frames. */
  knowsGpuTimes = true;
  /** The step to which the timestamps of its work are rounded, or 0. */
  roundingNs = 0;

  readonly #frames = new FrameList((ordinal, startNs) => new OpenFrame(ordinal, startNs));
  readonly #ingredients = new Ingredients();
  /** The ids of the windows that hold a whole frame and more. */
  readonly #longWindows = new Set<number>();
  #entries = 0;
  /** When the work of the frames that have been counted ended. */
  #workEndNs = -Infinity;
  #lastWithWork = 0;
  #firstMarkNs = Infinity;
  /** Zones come submission by submission, so the last one's frame is remembered. */
  #submitNs = NaN;
  #frameOfSubmit: OpenFrame | undefined;

  /** Without a budget, `budgetNs` is Infinity, and the contents of frames are not kept. */
  constructor(
    readonly catalog: Catalog,
    readonly process: ProcessInfo,
    private readonly budgetNs: number,
    private readonly onFrame?: FrameListener,
  ) {}

  /** Whether a GPU time of one of its frames is true. */
  isTrue(gpuNs: number): boolean {
    return this.knowsGpuTimes && survivesRounding(this.roundingNs, gpuNs);
  }

  addMark({ timeNs, followsPause }: FrameMark): void {
    if (followsPause) this.#frames.newest.isPause = true;
    this.#firstMarkNs = Math.min(this.#firstMarkNs, timeNs);
    this.#frames.mark(timeNs);
    this.#submitNs = NaN;
  }

  addWindow(id: number, startNs: number, endNs: number): void {
    const [first, last] = [this.#frames.at(startNs), this.#frames.at(endNs)];
    if (first && last && last.ordinal - first.ordinal < 2) return;
    if (this.#longWindows.size === MAX_LONG_WINDOWS) this.#longWindows.clear();
    this.#longWindows.add(id);
  }

  addHostSpan(span: HostSpan): void {
    const ingredient = this.budgetNs < Infinity && this.#ingredients.ofSpan(span);
    if (!ingredient) return;
    const { timeNs: startNs, endNs } = span;
    const frames = this.#frames;
    let frame: OpenFrame | undefined = frames.at(startNs) ?? frames.oldest;
    if ((frames.at(endNs)?.ordinal ?? 0) - frame.ordinal > MAX_FRAMES_OF_SPAN) return;
    for (; frame && frame.startNs < endNs; frame = frames.after(frame)) {
      const [fromNs, toNs] = [Math.max(startNs, frame.startNs), Math.min(endNs, frame.endNs)];
      // A promise gets its time when the frame is counted.
      this.#fill(frame, (contents) =>
        contents.add(ingredient, fromNs, toNs, span.isAsync ? 0 : toNs - fromNs),
      );
      if ((frame.spans ??= []).length === MAX_KEPT_IN_FRAME) continue;
      frame.spans.push(span);
      this.#addEntries(frame, ENTRIES_OF_SPAN);
    }
  }

  /** Notes that work which was submitted at one time may have run until another. */
  addWork(submitNs: number, endNs: number, frame = this.#frames.at(submitNs)): void {
    if (!frame || this.budgetNs === Infinity) return;
    const last = (frame.submissions ??= []).at(-1);
    if (last && (last.submitNs === submitNs || frame.submissions.length === MAX_KEPT_IN_FRAME))
      last.endNs = Math.max(last.endNs, endNs);
    else frame.submissions.push({ submitNs, endNs });
  }

  addZone(zone: ZoneRow): void {
    const { submitNs, selfNs, isTimed } = zone;
    const keepsContents = this.budgetNs !== Infinity;
    if (!isTimed && !keepsContents) return;
    if (keepsContents) this.#ingredients.learn(zone);
    this.roundingNs ||= zone.roundingNs;
    if (zone.isWindow && selfNs > 0 && this.#longWindows.has(zone.id)) {
      this.knowsGpuTimes = false;
      return;
    }
    if (submitNs < this.#firstMarkNs) return;
    if (submitNs !== this.#submitNs) {
      [this.#submitNs, this.#frameOfSubmit] = [submitNs, this.#frames.at(submitNs)];
      if (this.#frameOfSubmit) this.#addEntries(this.#frameOfSubmit, 1);
    }
    const frame = this.#frameOfSubmit;
    if (!frame) {
      if (isTimed) this.lateNs += selfNs;
      return;
    }
    if (isTimed) {
      frame.isDisturbed ||= zone.isTimedApart;
      this.#frames.learnNumber(frame, zone.frame);
      this.#lastWithWork = Math.max(this.#lastWithWork, frame.ordinal);
      (frame.busy ??= new BusyTime()).add(zone);
    }
    if (!keepsContents) return;
    this.#fill(frame, (contents) => this.#ingredients.addZone(contents, zone));
    if (isTimed && selfNs > 0) this.addWork(submitNs, zone.endNs, frame);
  }

  /** Counts the oldest frames, as far as that is needed to bound the memory. */
  trim(): void {
    const frames = this.#frames;
    while (
      frames.length > MAX_FRAMES_IN_FLIGHT ||
      (this.#entries > MAX_ENTRIES && frames.oldest.ordinal < this.#lastWithWork - MIN_OPEN_FRAMES)
    )
      this.#countOldest();
  }

  /** Counts all the frames that have ended. */
  finish(): void {
    // If the process was killed, or goes on, the work of its last frames was still running, and is not in the trace.
    const { ended, snapshot } = this.process;
    const end = (snapshot?.isSettled ?? ended) || this.#lastWithWork === 0 ? Infinity : this.#lastWithWork;
    while (this.#frames.length > 1 && this.#frames.oldest.ordinal < end) this.#countOldest();
  }

  #addEntries(frame: OpenFrame, entries: number): void {
    frame.entries += entries;
    this.#entries += entries;
  }

  #fill(frame: OpenFrame, add: (contents: Contents) => void): void {
    const contents = (frame.contents ??= new Contents());
    const { size } = contents;
    add(contents);
    this.#addEntries(frame, contents.size - size);
  }

  /** Gives each promise the time for which its thread waited for it, by the rule that explains a gap. */
  #timePromises({ startNs, endNs, contents, spans = [], submissions = [] }: OpenFrame): void {
    const earlierNs = this.#workEndNs;
    submissions.sort((a, b) => a.submitNs - b.submitNs);
    const doneNs = submissions.map((each) => (this.#workEndNs = Math.max(this.#workEndNs, each.endNs)));
    if (spans.length === MAX_KEPT_IN_FRAME || !spans.some(({ isAsync }) => isAsync)) return;
    const gpuDoneNs = (timeNs: number): number =>
      doneNs[firstIndex(doneNs.length, (i) => submissions[i].submitNs > timeNs) - 1] ?? earlierNs;
    const threads = new LazyMap<ThreadInfo, HostSpan[]>(() => []);
    for (const span of spans) threads.of(span.thread).push(span);
    for (const own of threads.values()) {
      for (const { span, ns } of explainPromises(startNs, endNs, own, gpuDoneNs))
        contents!.add(this.#ingredients.ofSpan(span!)!, Infinity, -Infinity, ns, 0);
    }
  }

  #countOldest(): void {
    const frame = this.#frames.removeOldest();
    this.#timePromises(frame);
    frame.contents?.settle(frame.busy?.tracingNs ?? 0);
    const { busy, startNs, isDisturbed, contents = NO_CONTENTS } = frame;
    frame.busy = frame.contents = frame.spans = frame.submissions = undefined;
    this.#entries -= frame.entries;
    this.#submitNs = NaN;
    // The time before the first mark has no known start, and holds all the loading.
    if (frame.ordinal === 0 || frame.isPause) return;

    const number = this.#frames.numberOf(frame);
    const intervalNs = frame.endNs - startNs;
    const gpuNs = busy?.netNs ?? 0;
    const counted = { number, startNs, intervalNs, gpuNs, contents, isDisturbed };
    this.onFrame?.(this, counted);
    if (isDisturbed) return void this.disturbed++;
    this.intervals.addFrame(number, intervalNs, this.budgetNs);
    this.gpuTimes.addFrame(number, gpuNs, this.budgetNs);
    this.typical.add(() => contents);
    if (Math.max(intervalNs, gpuNs) <= this.budgetNs) return;
    this.overBudget++;
    this.worst.push(counted);
    this.worst.sort((a, b) => Math.max(b.intervalNs, b.gpuNs) - Math.max(a.intervalNs, a.gpuNs));
    this.worst.splice(WORST_FRAMES);
  }
}
