// A page cannot follow code across an await. So code is inside a window of zone() during that call. Afterwards it is taken
// to be inside the newest window whose promise is pending, but only if all the other such windows are around that one.

interface Pending {
  readonly id: number;
  /** The window that was taken to be around its call, or 0. */
  readonly parent: number;
  /** No await has come since its call returned, so the code that runs now is still that of its caller. */
  isFresh: boolean;
}

export class AsyncContext {
  #running = 0;
  /** Oldest first. */
  readonly #pending: Pending[] = [];

  /** 0 if there is none, or if unrelated windows wait at once, so that it cannot tell whose code is running. */
  get window(): number {
    if (this.#running) return this.#running;
    const waiting = this.#pending.filter(({ isFresh }) => !isFresh);
    const isNested = waiting.every(({ parent }, index) => index === 0 || parent === waiting[index - 1].id);
    return isNested ? (waiting.at(-1)?.id ?? 0) : 0;
  }

  runInWindow<T>(window: number, work: () => T): T {
    const [outer, pending] = [this.#running, { id: window, parent: this.window, isFresh: true }];
    // This is queued first, and so runs before the work goes on.
    queueMicrotask(() => this.#pending.forEach((each) => (each.isFresh = false)));
    this.#running = window;
    try {
      const result = work();
      if (result instanceof Promise) {
        const forget = (): unknown => this.#pending.splice(this.#pending.lastIndexOf(pending), 1);
        this.#pending.splice(this.#pending.findLastIndex(({ id }) => id < window) + 1, 0, pending);
        result.then(forget, forget);
      }
      return result;
    } finally {
      this.#running = outer;
    }
  }

  release(): void {}
}
