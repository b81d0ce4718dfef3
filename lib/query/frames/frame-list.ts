import { firstIndex } from '../../util/first-index';

/** No submission stays in flight for more frames than this, so older frames get no more work. */
export const MAX_FRAMES_IN_FLIGHT = 1 << 17;

/** The time from one frame mark of a process to its next. It holds the work that was submitted in that time. */
export interface Frame {
  /** How many marks came before it in what was read. The time before the first mark has 0. */
  readonly ordinal: number;
  /** The mark that began it, or -Infinity for the time before the first mark. */
  readonly startNs: number;
  /** The mark that ended it, or Infinity until then. */
  endNs: number;
}

/** The latest frames of one process, oldest first. */
export class FrameList<T extends Frame> {
  #frames: T[];
  /** The frames before this index have been removed. */
  #first = 0;
  /** How many marks came before what was read, as in a trace that kept only its newest part. */
  #missing: number | undefined;

  constructor(private readonly create: (ordinal: number, startNs: number) => T) {
    this.#frames = [create(0, -Infinity)];
  }

  get length(): number {
    return this.#frames.length - this.#first;
  }

  get oldest(): T {
    return this.#frames[this.#first];
  }

  /** The frame that has not ended. */
  get newest(): T {
    return this.#frames[this.#frames.length - 1];
  }

  mark(timeNs: number): void {
    const { newest } = this;
    // Two threads may write their marks in another order than they read the clock.
    newest.endNs = Math.max(timeNs, newest.startNs);
    this.#frames.push(this.create(newest.ordinal + 1, newest.endNs));
  }

  /** The frame that a moment lies in, unless it has been removed. */
  at(timeNs: number): T | undefined {
    if (timeNs < this.oldest.startNs) return undefined;
    const [frames, first] = [this.#frames, this.#first];
    return frames[first + firstIndex(this.length, (i) => frames[first + i].endNs > timeNs)];
  }

  after(frame: T): T | undefined {
    return this.#frames[this.#first + frame.ordinal - this.oldest.ordinal + 1];
  }

  removeOldest(): T {
    const frame = this.#frames[this.#first++];
    if (this.#first > this.length) [this.#frames, this.#first] = [this.#frames.slice(this.#first), 0];
    return frame;
  }

  /** Marks carry no number, so it is learnt from a zone: `number` is the `frame` column of one that lies in `frame`. */
  learnNumber(frame: T, number: number): void {
    this.#missing ??= Math.max(0, number - frame.ordinal);
  }

  /** The number that a frame's zones have in `Zone.frame`. */
  numberOf({ ordinal }: Frame): number {
    return ordinal + (this.#missing ?? 0);
  }
}
