import { backgroundInterval, onExit } from './lifetime';

/** What a PollTimer calls: `poll` at each interval, and `exit` when the process exits. */
export interface PollCallbacks {
  readonly poll: () => void;
  readonly exit: () => void;
}

const activeTimers = new Set<PollTimer>();
let stopWatchingExit: () => void;

/**
 * Polls a tracer from a timer that never keeps the process alive, and calls it when the process exits. It refers to
 * the tracer weakly, so a tracer that the program no longer uses can be garbage-collected.
 */
export class PollTimer {
  /**
   * A strong reference that keeps a tracer with subscribers or an output file from being garbage-collected. It is
   * never read.
   */
  keepAlive: PollCallbacks | undefined;
  readonly #callbacks: WeakRef<PollCallbacks>;
  #timer: NodeJS.Timeout | undefined;

  constructor(callbacks: PollCallbacks) {
    this.#callbacks = new WeakRef(callbacks);
    if (activeTimers.size === 0) stopWatchingExit = onExit(PollTimer.#exit);
    activeTimers.add(this);
  }

  schedule(intervalMs: number, keepAlive: boolean): void {
    this.keepAlive = keepAlive ? this.#callbacks.deref() : undefined;
    clearInterval(this.#timer);
    this.#timer = backgroundInterval(() => {
      const callbacks = this.#callbacks.deref();
      if (callbacks) callbacks.poll();
      else this.stop();
    }, intervalMs);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.keepAlive = undefined;
    if (activeTimers.delete(this) && activeTimers.size === 0) stopWatchingExit();
  }

  static #exit(): void {
    for (const timer of activeTimers) timer.#callbacks.deref()?.exit();
  }
}
