// Adds up the time that the wrappers of WebGPU take on this thread, so that the stated cost includes it.

import { Random } from '../../util/random';
import type { Method } from '../../util/wrap-method';

/** Reading the clock takes nearly as long as a wrapper's steps, so only a random call in this many is timed. */
const PERIOD = 64;
/** Time beyond this is a rare event, such as a garbage collection or reading a source map, and is not multiplied. */
const LONGEST_USUAL_NS = 100_000;
/** Passing a call on through a wrapper takes about this long. It cannot be timed from inside the wrapper. */
const CALL_NS = 40;

/** On a coarse clock, each estimate takes this share of what the timed calls have added up to. */
const COARSE_SHARE = 1 / 8;

/** The program's tests may replace it by a fake one. */
const realNowMs = performance.now.bind(performance);

export class TracingTime {
  /** Each wrapper adds 1 for each call. */
  calls = 0;
  /**
   * The clock's steps are far longer than a call, as in a page. Most calls then measure 0 and a few a whole step, also below
   * 0, and only the sum of all of them is right.
   */
  isCoarse = false;
  #coarseNs = 0;
  #unreportedNs = 0;
  /** All that has been timed exactly, and so must be left out of a timed call around it. */
  #exactNs = 0;
  #countdown = PERIOD;
  readonly #random = new Random();

  constructor(readonly nowMs = realNowMs) {}

  add(ns: number): void {
    this.#unreportedNs += ns;
    this.#exactNs += ns;
  }

  addSince(startMs: number): void {
    this.add((this.nowMs() - startMs) * 1e6);
  }

  /** The time that `wait` takes is part of a wait for the GPU, and no cost of tracing. */
  leaveOut<T>(wait: () => T): T {
    const [unreportedNs, exactNs, startMs] = [this.#unreportedNs, this.#exactNs, this.nowMs()];
    const result = wait();
    this.#unreportedNs = unreportedNs;
    this.#exactNs = exactNs + (this.nowMs() - startMs) * 1e6;
    return result;
  }

  /** Whether the next call is to go through timeCall(). */
  isDue(): boolean {
    return --this.#countdown <= 0;
  }

  /** Times `handle`, less its calls of the method that it is given, and counts that for all the calls since the last. */
  timeCall(original: Method, handle: (original: Method) => unknown): unknown {
    this.#countdown = 1 + Math.floor(this.#random.fraction() * (2 * PERIOD - 1));
    const { nowMs } = this;
    // The first reading is slow if the clock's code is not in the cache. The next two say how long one takes.
    nowMs();
    const firstMs = nowMs();
    const readingMs = nowMs() - firstMs;
    let programMs = 0;
    function timed(this: object, ...args: unknown[]): unknown {
      const startMs = nowMs();
      const result = original.apply(this, args);
      programMs += nowMs() - startMs + readingMs;
      return result;
    }
    const [exactNs, startMs] = [this.#exactNs, nowMs()];
    const result = handle(timed);
    const ns = (nowMs() - startMs - readingMs - programMs) * 1e6 - (this.#exactNs - exactNs);
    const allNs = ns + (PERIOD - 1) * Math.min(ns, LONGEST_USUAL_NS);
    // A step that falls into the reading of the clock counts twice. A long pause there must not count for more.
    if (this.isCoarse) this.#coarseNs += Math.max(allNs, -2 * PERIOD * LONGEST_USUAL_NS);
    else if (ns > 0) this.#unreportedNs += allNs;
    return result;
  }

  /** The estimate since the last call. */
  take(): number {
    const coarseNs = COARSE_SHARE * Math.max(0, this.#coarseNs);
    this.#coarseNs -= coarseNs;
    const ns = Math.round(this.#unreportedNs + coarseNs + CALL_NS * this.calls);
    this.#unreportedNs = this.calls = 0;
    return ns;
  }
}

export const tracingTime = new TracingTime();
