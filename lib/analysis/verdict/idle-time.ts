import { Activity } from '../../format/records';
import type { HostSpan, ThreadInfo } from '../../model/catalog';
import { isSampled } from '../../model/host-spans';
import { firstIndex } from '../../util/first-index';
import type { Claim } from './causes';
import { explainGap, type IdleTime } from './explain-gap';

const MAX_CONCURRENT_SUBMITS = 8;

const byStart = (a: HostSpan, b: HostSpan): number => a.timeNs - b.timeNs || b.endNs - a.endNs;

/**
 * Finds the gaps in which none of one process's queues was busy, and explains each. A trace has submissions and spans
 * in no common order, so it keeps both until explain() is called.
 */
export class IdleTimeFinder {
  firstSubmitNs = Infinity;
  /** The end of the last submission that explain() has passed. */
  reachedNs = -Infinity;
  /** The time up to there in which some queue was busy. */
  busyNs = 0;
  submissions = 0;
  readonly sampledThreads = new Set<ThreadInfo>();

  /** The times of the submissions that wait. Objects would take four times the memory. */
  #submitsNs: number[] = [];
  #startsNs: number[] = [];
  #endsNs: number[] = [];
  #spans: HostSpan[] = [];
  #submits: HostSpan[] = [];

  constructor(private readonly onGap: (gap: IdleTime, claims: Claim[], spans: readonly HostSpan[]) => void) {}

  addSubmission(submitNs: number, startNs: number, endNs: number): void {
    this.submissions++;
    this.firstSubmitNs = Math.min(this.firstSubmitNs, submitNs, startNs);
    this.#submitsNs.push(submitNs);
    this.#startsNs.push(startNs);
    this.#endsNs.push(endNs);
  }

  addSpan(span: HostSpan): void {
    // One call may both submit work and do something else, as a copy that waits for its result does.
    if (span.activity === Activity.Submit || span.attributes.get('submits') === 1) this.#submits.push(span);
    if (span.activity !== Activity.Other) this.#spans.push(span);
    if (isSampled(span)) this.sampledThreads.add(span.thread);
  }

  /** Explains the gaps before the oldest `share` of the submissions that wait, and forgets as many of its spans. */
  explain(share: number): void {
    const [submitsNs, startsNs, endsNs] = [this.#submitsNs, this.#startsNs, this.#endsNs];
    const waiting = startsNs.map((_, index) => index).sort((a, b) => startsNs[a] - startsNs[b]);
    const [spans, submits] = [this.#spans.sort(byStart), this.#submits.sort(byStart)];
    const calls = waiting.map((index) => callAt(submits, submitsNs[index]));
    const timed = new Set(calls);
    const untimed = submits.filter((submit) => !timed.has(submit));

    const count = Math.ceil(share * waiting.length);
    let active: HostSpan[] = [];
    let [nextSpan, nextUntimed] = [0, 0];
    for (let i = 0; i < count; i++) {
      const [submitNs, startNs, endNs] = [submitsNs[waiting[i]], startsNs[waiting[i]], endsNs[waiting[i]]];
      const idleFromNs = Math.max(this.reachedNs, this.firstSubmitNs);
      this.busyNs += Math.max(0, endNs - Math.max(startNs, idleFromNs));
      this.reachedNs = Math.max(this.reachedNs, endNs);
      if (startNs <= idleFromNs) continue;

      const gap = { startNs: idleFromNs, endNs: startNs, submitNs, submit: calls[i] };
      while (nextSpan < spans.length && spans[nextSpan].timeNs < gap.endNs) active.push(spans[nextSpan++]);
      active = active.filter((span) => span.endNs > gap.startNs);
      let hasUntimed = false;
      for (; nextUntimed < untimed.length && untimed[nextUntimed].endNs <= submitNs; nextUntimed++)
        hasUntimed ||= untimed[nextUntimed].timeNs >= this.firstSubmitNs;
      const claims: Claim[] = hasUntimed
        ? [{ cause: 'unknown', ns: gap.endNs - gap.startNs, why: 'untimed' }]
        : explainGap(gap, active);
      this.onGap(gap, claims, active);
    }

    const rest = (times: number[]): number[] => waiting.slice(count).map((index) => times[index]);
    [this.#submitsNs, this.#startsNs, this.#endsNs] = [submitsNs, startsNs, endsNs].map(rest);
    const done = new Set([...calls.slice(0, count), ...untimed.slice(0, nextUntimed)]);
    for (const call of calls.slice(count)) done.delete(call);
    const newest = (list: HostSpan[], of: number): HostSpan[] =>
      list.slice(Math.max(0, list.length - Math.ceil((1 - share / 2) * of)));
    this.#submits = newest(
      submits.filter((submit) => !done.has(submit)),
      submits.length,
    );
    this.#spans = newest(
      spans.filter((span) => span.endNs > this.reachedNs),
      spans.length,
    );
  }

  /** How many submissions and spans it holds. */
  get size(): number {
    return this.#startsNs.length + this.#spans.length + this.#submits.length;
  }
}

/** The span of the submit that was under way at this time. If several threads were submitting, the latest to begin. */
function callAt(submits: readonly HostSpan[], timeNs: number): HostSpan | undefined {
  const after = firstIndex(submits.length, (i) => submits[i].timeNs > timeNs);
  return submits
    .slice(Math.max(0, after - MAX_CONCURRENT_SUBMITS), after)
    .findLast(({ endNs }) => endNs >= timeNs);
}
