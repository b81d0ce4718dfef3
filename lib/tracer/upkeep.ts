/** What a PollTimer calls: `poll` at each interval, and `exit` when the process exits. */
export interface Kept {
  readonly poll: () => void;
  readonly exit: () => void;
}

const live = new Set<Upkeep>();

/**
 * Polls a tracer from a timer that never keeps the process alive, and calls it when the process exits. It refers to
 * the tracer weakly, so a tracer that the program no longer uses can be garbage-collected.
 */
export class Upkeep {
  /**
   * A strong reference that keeps a tracer with subscribers or an output file from being garbage-collected. It is
   * never read.
   */
  pinned: Kept | undefined;
  readonly #kept: WeakRef<Kept>;
  #timer: NodeJS.Timeout | undefined;

  constructor(kept: Kept) {
    this.#kept = new WeakRef(kept);
    if (live.size === 0) process.on('exit', Upkeep.#exit);
    live.add(this);
  }

  schedule(intervalMs: number, pinned: boolean): void {
    this.pinned = pinned ? this.#kept.deref() : undefined;
    clearInterval(this.#timer);
    this.#timer = setInterval(() => {
      const kept = this.#kept.deref();
      if (kept) kept.poll();
      else this.stop();
    }, intervalMs).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.pinned = undefined;
    if (live.delete(this) && live.size === 0) process.off('exit', Upkeep.#exit);
  }

  static #exit(): void {
    for (const upkeep of live) upkeep.#kept.deref()?.exit();
  }
}
