// A page cannot follow code across an await. So code is inside a window of zone() during that call, and afterwards for
// as long as the promise that it returned is pending, unless it is inside another call of zone().

export class AsyncContext {
  #running = 0;
  /** The windows whose promises are pending, oldest first. */
  readonly #pending: number[] = [];

  /** If several windows wait at once, it cannot tell whose code is running, and takes the newest. */
  get window(): number {
    return this.#running || (this.#pending.at(-1) ?? 0);
  }

  runInWindow<T>(window: number, work: () => T): T {
    const outer = this.#running;
    this.#running = window;
    try {
      const result = work();
      if (result instanceof Promise) {
        const forget = (): unknown => this.#pending.splice(this.#pending.lastIndexOf(window), 1);
        this.#pending.splice(this.#pending.findLastIndex((id) => id < window) + 1, 0, window);
        result.then(forget, forget);
      }
      return result;
    } finally {
      this.#running = outer;
    }
  }

  release(): void {}
}
