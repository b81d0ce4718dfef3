import type { Callee } from '../../../util/capture-stack';
import { Random } from '../../../util/random';
import type { StackTable } from '../stacks';
import { tracingTime } from '../tracing-time';

/** So many calls of one sort all get a stack. The chance of the nth after those is this over n. */
const CERTAIN_CALLS = 3;
/** A stack takes some 50 µs. There are at most this many at once, and then one in each interval. */
const BURST = 256;
const INTERVAL_MS = 10;
const MAX_SORTS = 4096;

/** Takes the stacks of a few calls of each sort, however short or rare they are, so that advice can name their line. */
export class SiteSampler {
  readonly #counts = new Map<number, number>();
  readonly #random = new Random();
  /** When the stacks so far are paid for. */
  #paidMs = -Infinity;

  constructor(private readonly stacks: StackTable) {}

  /** Returns the stack of the call of `callee`, if it is chosen. */
  sample(sort: number, callee: Callee): number | undefined {
    if (this.#counts.size === MAX_SORTS) this.#counts.clear();
    const count = (this.#counts.get(sort) ?? 0) + 1;
    this.#counts.set(sort, count);
    if (this.#random.fraction() * count >= CERTAIN_CALLS) return undefined;
    const nowMs = tracingTime.nowMs();
    if (this.#paidMs > nowMs + BURST * INTERVAL_MS) {
      this.#counts.set(sort, count - 1);
      return undefined;
    }
    this.#paidMs = Math.max(this.#paidMs, nowMs) + INTERVAL_MS;
    return this.stacks.capture(callee) || undefined;
  }
}
