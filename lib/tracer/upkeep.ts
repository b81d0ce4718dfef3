/** A tracer, as far as keeping it going needs to know. */
export interface Kept {
  readonly poll: () => void;
  readonly exit: () => void;
}

const live = new Set<Upkeep>();

/**
 * Ticks a tracer from a timer that never keeps the process alive, and tells it of the exit. The hold is weak, so a
 * tracer that the program drops is collected, unless it is pinned because someone is still watching.
 */
export class Upkeep {
  /** Written only: it is what keeps a pinned tracer alive. */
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
