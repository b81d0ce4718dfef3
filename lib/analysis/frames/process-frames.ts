import { Kind, KINDS } from '../../format/records';
import type { HostSpan, ProcessInfo } from '../../model/catalog';
import { type Columns, RowFlags } from '../../model/columns';
import { Distribution } from '../../model/distribution';
import { isSampled } from '../../model/host-spans';
import { memoize } from '../../util/memoize';
import { type Activity, FrameContents, TypicalFrame } from './contents';
import { type Frame, FrameList, MAX_FRAMES_IN_FLIGHT } from './frame-list';
import { Overlap } from './overlap';

/** Once the open frames hold this many submissions and names, the oldest are counted and forgotten. */
const MAX_ENTRIES = 10_000;
/** This many frames before the latest with work stay open in any case, for queues that finish later. */
const MIN_OPEN_FRAMES = 64;
/** A host span that lasts for more frames than this is not what made one of them slow. */
const MAX_FRAMES_OF_SPAN = 64;
const MAX_LONG_WINDOWS = 1 << 16;
const WORST_FRAMES = 3;

/** A frame to which work may still be added. */
class OpenFrame implements Frame {
  endNs = Infinity;
  /** Summed over all queues. */
  busyNs = 0;
  /** Its part of MAX_ENTRIES. */
  entries = 0;
  overlap: Overlap | undefined;
  contents: FrameContents | undefined;

  constructor(
    readonly ordinal: number,
    readonly startNs: number,
  ) {}
}

export interface CountedFrame {
  readonly number: number;
  readonly intervalNs: number;
  readonly gpuNs: number;
  readonly contents: FrameContents;
}

/** Is told of each frame that the findings count. Those of one process come in time order. */
export type FrameListener = (
  frames: ProcessFrames,
  frame: { number: number; startNs: number; intervalNs: number; gpuNs: number },
) => void;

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

const NO_CONTENTS = new FrameContents();

/** Adds up the frames of one process, in memory that does not grow with their number. */
export class ProcessFrames {
  readonly intervals = new FrameSeries();
  readonly gpuTimes = new FrameSeries();
  readonly typical = new TypicalFrame();
  /** The slowest of the frames that are over the budget, slowest first. */
  readonly worst: CountedFrame[] = [];
  /** How many frames are over the budget in either of their times. */
  overBudget = 0;
  /** The time of work that finished so late that its frame had been counted. */
  lateNs = 0;
  /** False if some work was timed only as part of a window that lasts for several frames. */
  knowsGpuTimes = true;
  /** The step to which the timestamps of its work are rounded, or 0. */
  roundingNs = 0;

  readonly #frames = new FrameList((ordinal, startNs) => new OpenFrame(ordinal, startNs));
  readonly #activities = memoize((kind: string) => memoize((name: string): Activity => ({ name, kind })));
  /** The ids of the windows that hold a whole frame and more. */
  readonly #longWindows = new Set<number>();
  #entries = 0;
  #lastWithWork = 0;
  #firstMarkNs = Infinity;
  /** Zones come submission by submission, so the last one's frame is remembered. */
  #submitNs = NaN;
  #frameOfSubmit: OpenFrame | undefined;

  /** Without a budget, `budgetNs` is Infinity, and the contents of frames are not kept. */
  constructor(
    readonly process: ProcessInfo,
    private readonly budgetNs: number,
    private readonly onFrame?: FrameListener,
  ) {}

  addMark(timeNs: number): void {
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
    if (this.budgetNs === Infinity) return;
    const { name, timeNs: startNs, endNs } = span;
    const kind = isSampled(span) ? 'samples' : 'hostSpan';
    const frames = this.#frames;
    let frame: OpenFrame | undefined = frames.at(startNs) ?? frames.oldest;
    if ((frames.at(endNs)?.ordinal ?? 0) - frame.ordinal > MAX_FRAMES_OF_SPAN) return;
    for (; frame && frame.startNs < endNs; frame = frames.after(frame)) {
      const fromNs = Math.max(startNs, frame.startNs);
      this.#addContents(frame, kind, name.text, fromNs, Math.min(endNs, frame.endNs) - fromNs);
    }
  }

  addZone(columns: Columns, row: number): void {
    const [submitNs, startNs, selfNs] = [columns.submitNs[row], columns.startNs[row], columns.selfNs[row]];
    const isWindow = (columns.flags[row] & RowFlags.Window) !== 0;
    if (isWindow && selfNs > 0 && this.#longWindows.has(columns.id[row])) {
      this.knowsGpuTimes = false;
      return;
    }
    if (submitNs < this.#firstMarkNs) return;
    if (submitNs !== this.#submitNs)
      [this.#submitNs, this.#frameOfSubmit] = [submitNs, this.#frames.at(submitNs)];
    const frame = this.#frameOfSubmit;
    if (!frame) {
      this.lateNs += selfNs;
      return;
    }
    this.#frames.learnNumber(frame, columns.frame[row]);
    this.#lastWithWork = Math.max(this.#lastWithWork, frame.ordinal);
    frame.busyNs += selfNs;

    const kind: Kind = columns.kind[row];
    if (kind === Kind.Submit) {
      (frame.overlap ??= new Overlap()).add(startNs, startNs + columns.durationNs[row]);
      frame.entries++;
      this.#entries++;
    }
    // A zone around other zones has little time of its own, so it stands out only where the trace has no kernels.
    if (this.budgetNs < Infinity)
      this.#addContents(frame, KINDS[kind], this.process.names[columns.name[row]].text, startNs, selfNs);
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
    // If the process was killed, the work of its last frames was still running, and is not in the trace.
    const end = this.process.ended || this.#lastWithWork === 0 ? Infinity : this.#lastWithWork;
    while (this.#frames.length > 1 && this.#frames.oldest.ordinal < end) this.#countOldest();
  }

  #addContents(frame: OpenFrame, kind: string, name: string, startNs: number, durationNs: number): void {
    const contents = (frame.contents ??= new FrameContents());
    const { size } = contents;
    contents.add(this.#activities(kind)(name), startNs, durationNs);
    frame.entries += contents.size - size;
    this.#entries += contents.size - size;
  }

  #countOldest(): void {
    const frame = this.#frames.removeOldest();
    const { busyNs, overlap, contents = NO_CONTENTS } = frame;
    frame.overlap = frame.contents = undefined;
    this.#entries -= frame.entries;
    this.#submitNs = NaN;
    // The time before the first mark has no known start, and holds all the loading.
    if (frame.ordinal === 0) return;

    const number = this.#frames.numberOf(frame);
    const intervalNs = frame.endNs - frame.startNs;
    const gpuNs = Math.max(0, busyNs - (overlap?.totalNs() ?? 0));
    this.intervals.addFrame(number, intervalNs, this.budgetNs);
    this.gpuTimes.addFrame(number, gpuNs, this.budgetNs);
    this.typical.add(contents);
    this.onFrame?.(this, { number, startNs: frame.startNs, intervalNs, gpuNs });
    if (Math.max(intervalNs, gpuNs) <= this.budgetNs) return;
    this.overBudget++;
    this.worst.push({ number, intervalNs, gpuNs, contents });
    this.worst.sort((a, b) => Math.max(b.intervalNs, b.gpuNs) - Math.max(a.intervalNs, a.gpuNs));
    this.worst.splice(WORST_FRAMES);
  }
}
