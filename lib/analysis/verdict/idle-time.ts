import { Activity, DropReason } from '../../format/records';
import type { HostSpan, ThreadInfo, UnseenWork } from '../../model/catalog';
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
  /** Unseen work waits among them as a submission of no length, at its submit. These are by its index. */
  #unseen = new Map<number, UnseenWork>();
  /** Of the unseen work that explain() has passed, that which may last longest. */
  #lastUnseen: UnseenWork | undefined;
  #spans: HostSpan[] = [];
  #submits: HostSpan[] = [];

  constructor(private readonly onGap: (gap: IdleTime, claims: Claim[], spans: readonly HostSpan[]) => void) {}

  addSubmission(submitNs: number, startNs: number, endNs: number): void {
    this.submissions++;
    this.#add(submitNs, startNs, endNs);
  }

  addUnseen(unseen: UnseenWork): void {
    const { timeNs, timedNs } = unseen;
    this.#unseen.set(this.#startsNs.length, unseen);
    this.#add(timeNs, timeNs, timeNs);
    if (timedNs) this.addSubmission(timeNs, ...timedNs);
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
    // Past a limit, a source may not even see when the work has finished.
    const timed = new Set(calls.filter((_, i) => this.#unseen.get(waiting[i])?.reason !== DropReason.Limit));
    const untimed = submits.filter((submit) => !timed.has(submit));

    const count = Math.ceil(share * waiting.length);
    let active: HostSpan[] = [];
    let [nextSpan, nextUntimed] = [0, 0];
    for (let i = 0; i < count; i++) {
      const [submitNs, startNs, endNs] = [submitsNs[waiting[i]], startsNs[waiting[i]], endsNs[waiting[i]]];
      this.#passUnseen(startNs);
      const unseen = this.#unseen.get(waiting[i]);
      if (unseen && unseen.endNs > (this.#lastUnseen?.endNs ?? -Infinity)) this.#lastUnseen = unseen;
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
        ? [{ cause: 'untimed', ns: gap.endNs - gap.startNs }]
        : explainGap(gap, active);
      this.onGap(gap, claims, active);
    }

    if (share === 1) this.#passUnseen(Infinity);
    this.#unseen = new Map(
      waiting
        .slice(count)
        .flatMap((old, index) => (this.#unseen.has(old) ? [[index, this.#unseen.get(old)!]] : [])),
    );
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

  #add(submitNs: number, startNs: number, endNs: number): void {
    this.firstSubmitNs = Math.min(this.firstSubmitNs, submitNs, startNs);
    this.#submitsNs.push(submitNs);
    this.#startsNs.push(startNs);
    this.#endsNs.push(endNs);
  }

  /** Goes on through the time in which unseen work may still have run, but not beyond `untilNs`. */
  #passUnseen(untilNs: number): void {
    const unseen = this.#lastUnseen;
    if (!unseen) return;
    const [startNs, endNs] = [this.reachedNs, Math.min(unseen.endNs, untilNs)];
    if (endNs <= startNs) return;
    this.reachedNs = endNs;
    const claim: Claim = { cause: 'untimed', ns: endNs - startNs, reason: unseen.reason };
    this.onGap({ startNs, endNs, submitNs: unseen.timeNs, submit: undefined }, [claim], []);
  }
}

/** The span of the submit that was under way at this time. If several threads were submitting, the latest to begin. */
function callAt(submits: readonly HostSpan[], timeNs: number): HostSpan | undefined {
  const after = firstIndex(submits.length, (i) => submits[i].timeNs > timeNs);
  return submits
    .slice(Math.max(0, after - MAX_CONCURRENT_SUBMITS), after)
    .findLast(({ endNs }) => endNs >= timeNs);
}
