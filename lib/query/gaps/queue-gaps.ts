import type { UnseenWork } from '../../model/catalog';
import { type Cause, CAUSES, largestCause } from './causes';
import { Sweep } from './sweep';

const KEPT_GAPS = 3;

export interface QueueGap {
  readonly startNs: number;
  readonly durationNs: number;
  /** How much of the gap had passed when the host made the next submit. */
  readonly hostNs: number;
  /** What most of it went to, if all the queues of its process were idle for most of it. */
  readonly cause: Cause | undefined;
}

type TimesNs = Readonly<Record<Cause, number>>;

/** Sums up the times in which one queue was idle, between its submissions. */
export class QueueGaps {
  idleNs = 0;
  /** The part of `idleNs` in which the host had not yet submitted the next work. */
  hostNs = 0;
  /** The time in which it may have run work that has no time. That is not idle. */
  unseenNs = 0;
  /** Longest first. */
  readonly longest: QueueGap[] = [];

  readonly sweep = new Sweep((startNs, endNs, unseen) => {
    if (unseen) this.unseenNs += endNs - startNs;
    else this.#addGap(startNs, endNs - startNs);
  });
  #firstNs: number | undefined;
  #submitNs = 0;
  /** The idle times of the process so far, and those at the last submission. */
  #idle: TimesNs | undefined;
  #idleBefore: TimesNs | undefined;

  /** `idle` has the sum of each cause over the gaps of the process so far. */
  pass(
    submitNs: number,
    startNs: number,
    endNs: number,
    unseen: UnseenWork | undefined,
    idle: TimesNs,
  ): void {
    this.#firstNs ??= startNs;
    [this.#submitNs, this.#idleBefore, this.#idle] = [submitNs, this.#idle, idle];
    this.sweep.pass(this.#firstNs, startNs, endNs, unseen);
  }

  #addGap(startNs: number, durationNs: number): void {
    const hostNs = Math.min(Math.max(this.#submitNs - startNs, 0), durationNs);
    this.idleNs += durationNs;
    this.hostNs += hostNs;
    const { longest } = this;
    if (longest.length === KEPT_GAPS && durationNs <= longest[KEPT_GAPS - 1].durationNs) return;
    const timesNs = { ...this.#idle! };
    for (const cause of CAUSES) timesNs[cause] -= this.#idleBefore?.[cause] ?? 0;
    const isExplained = CAUSES.reduce((ns, cause) => ns + timesNs[cause], 0) > durationNs / 2;
    longest.push({ startNs, durationNs, hostNs, cause: isExplained ? largestCause(timesNs) : undefined });
    longest.sort((a, b) => b.durationNs - a.durationNs).splice(KEPT_GAPS);
  }
}
