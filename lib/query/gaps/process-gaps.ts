import { Activity, DropReason } from '../../format/records';
import type {
  Catalog,
  CpuTime,
  HostSpan,
  ProcessInfo,
  ThreadInfo,
  Track,
  UnseenWork,
} from '../../model/catalog';
import { isSampled } from '../../model/host-spans';
import { firstIndex } from '../../util/first-index';
import { LazyMap } from '../../util/lazy-map';
import { type Claim, zeroForEachCause } from './causes';
import { byStart, explainGap, type IdleTime, type Stretch } from './explain-gap';
import { QueueGaps } from './queue-gaps';
import { Sweep } from './sweep';
import { tracingNsOf } from './tracing-claims';

const MAX_CONCURRENT_SUBMITS = 8;
/** A sample of the tracer's code stands for its steps in other gaps too, but only in those that are near. */
const MAX_CLAIMED_AHEAD_NS = 10e6;

/** A time in which none of a process's queues ran timed work, divided among its causes. */
export interface Gap extends IdleTime {
  readonly of: ProcessGaps;
  readonly claims: readonly Claim[];
  /** Those of all threads that overlap it. */
  readonly spans: readonly HostSpan[];
  readonly cpuTimes: readonly CpuTime[];
}

/** Those of one process come in time order. */
export type GapListener = (gap: Gap) => void;

/**
 * Finds the gaps of one process and of each of its queues, and explains them. A trace has submissions and spans in no
 * common order, so it keeps both until explain() is called.
 */
export class ProcessGaps {
  readonly queues = new LazyMap<Track, QueueGaps>(() => new QueueGaps());
  readonly sampledThreads = new Set<ThreadInfo>();
  /** The sum of each cause over the gaps so far. Each gap replaces the object. */
  idleNs = zeroForEachCause();
  /** How many submissions were timed whole. Without any, the GPU may be busy between zones, so there are no gaps. */
  wholeSubmissions = 0;
  /** Only a part of the trace is read, and the work from before it may have held up the first submit. */
  followsEarlierWork = false;
  /** The longest gap so far in which no untimed work may have run. */
  longest: Pick<Gap, 'startNs' | 'endNs' | 'claims'> = { startNs: 0, endNs: 0, claims: [] };

  #firstSubmitNs = Infinity;
  #firstStartNs = Infinity;
  #lastEndNs = -Infinity;
  /** The submissions that wait. Objects would take four times the memory. */
  #submitsNs: number[] = [];
  #startsNs: number[] = [];
  #endsNs: number[] = [];
  #hostsNs: number[] = [];
  /** What the tracer's spans have claimed beyond the host time that the submissions so far reported. */
  #claimedAheadNs = 0;
  /** The queue of each, or the unseen work that it stands for. */
  #sources: (Track | UnseenWork)[] = [];
  #spans: HostSpan[] = [];
  #submits: HostSpan[] = [];
  #cpuTimes: CpuTime[] = [];

  /** Explains a gap by the spans that the current call of explain() has. */
  #explainGap: (startNs: number, endNs: number) => void = () => {};
  readonly #sweep = new Sweep((startNs, endNs, unseen) => {
    if (this.wholeSubmissions === 0) return;
    if (!unseen) return this.#explainGap(startNs, endNs);
    const claim: Claim = { cause: 'untimed', ns: endNs - startNs, reason: unseen.reason };
    this.#found({ startNs, endNs, submitNs: unseen.timeNs, submit: undefined }, [claim], [], []);
  });

  constructor(
    readonly catalog: Catalog,
    readonly process: ProcessInfo,
    private readonly onGap: GapListener,
  ) {}

  /** When its span begins. */
  get firstNs(): number {
    return Math.min(this.#firstStartNs, this.followsEarlierWork ? Infinity : this.#firstSubmitNs);
  }

  /** The time from the first submit to the last completion. Every share of a process's time is a share of this. */
  get spanNs(): number {
    return Math.max(0, this.#lastEndNs - this.firstNs);
  }

  /** Whether it has samples of JavaScript, or was to have some. */
  get isSampled(): boolean {
    return this.sampledThreads.size > 0 || this.process.wantsSamples === true;
  }

  /** How many submissions and spans it holds. */
  get size(): number {
    return this.#startsNs.length + this.#spans.length + this.#submits.length + this.#cpuTimes.length;
  }

  /** Widens the span to hold some work. */
  cover(submitNs: number, startNs: number, endNs: number): void {
    if (submitNs < this.#firstSubmitNs) this.#firstSubmitNs = submitNs;
    if (startNs < this.#firstStartNs) this.#firstStartNs = startNs;
    if (endNs > this.#lastEndNs) this.#lastEndNs = endNs;
  }

  /** `hostNs` is what tracing took on the host since the submission before. */
  addSubmission(
    source: Track | UnseenWork,
    submitNs: number,
    startNs: number,
    endNs: number,
    hostNs = 0,
  ): void {
    this.cover(submitNs, startNs, endNs);
    this.#hostsNs.push(hostNs);
    this.#submitsNs.push(submitNs);
    this.#startsNs.push(startNs);
    this.#endsNs.push(endNs);
    this.#sources.push(source);
  }

  addUnseen(unseen: UnseenWork): void {
    const { track, timeNs, startNs, endNs, hostNs, timedNs } = unseen;
    this.cover(timeNs, startNs, endNs);
    this.addSubmission(unseen, timeNs, startNs, startNs, hostNs);
    if (!timedNs) return;
    this.wholeSubmissions++;
    this.addSubmission(track, timeNs, ...timedNs);
  }

  addSpan(span: HostSpan): void {
    if (makesSubmission(span)) this.#submits.push(span);
    if (span.activity !== Activity.Other) this.#spans.push(span);
    if (isSampled(span)) this.sampledThreads.add(span.thread);
  }

  addCpuTime(time: CpuTime): void {
    this.#cpuTimes.push(time);
  }

  /** Explains the gaps before the oldest `share` of the submissions that wait, and forgets as many of its spans. */
  explain(share: number): void {
    const [submitsNs, startsNs, endsNs, sources] = [
      this.#submitsNs,
      this.#startsNs,
      this.#endsNs,
      this.#sources,
    ];
    const waiting = startsNs.map((_, index) => index).sort((a, b) => startsNs[a] - startsNs[b]);
    const [spans, submits] = [this.#spans.sort(byStart), this.#submits.sort(byStart)];
    const calls = waiting.map((index) => callAt(submits, submitsNs[index]));
    // Past a limit, a source may not even see when the work has finished.
    const timed = new Set(calls.filter((_, i) => unseenOf(sources[waiting[i]])?.reason !== DropReason.Limit));
    const untimed = submits.filter((submit) => !timed.has(submit));

    const { firstNs } = this;
    const count = Math.ceil(share * waiting.length);
    const [spansIn, cpuTimesIn] = [overlapFinder(spans), overlapFinder(this.#cpuTimes.sort(byStart))];
    let [i, nextUntimed] = [0, 0];
    this.#explainGap = (startNs, endNs) => {
      const gap = { startNs, endNs, submitNs: submitsNs[waiting[i]], submit: calls[i] };
      const [active, cpuTimes] = [spansIn(gap), cpuTimesIn(gap)];
      let hasUntimed = false;
      for (; nextUntimed < untimed.length && untimed[nextUntimed].endNs <= gap.submitNs; nextUntimed++)
        hasUntimed ||= untimed[nextUntimed].timeNs >= firstNs;
      this.#found(
        gap,
        hasUntimed
          ? [{ cause: 'untimed', ns: endNs - startNs }]
          : this.#claimsOf(gap, active, cpuTimes, this.#hostsNs[waiting[i]]),
        active,
        cpuTimes,
      );
    };
    for (; i < count; i++) {
      const index = waiting[i];
      const unseen = unseenOf(sources[index]);
      this.#sweep.pass(firstNs, startsNs[index], endsNs[index], unseen);
      this.queues
        .of(unseen?.track ?? (sources[index] as Track))
        .pass(submitsNs[index], startsNs[index], endsNs[index], unseen, this.idleNs);
    }
    this.#explainGap = () => {};
    if (share === 1) {
      for (const { sweep } of [{ sweep: this.#sweep }, ...this.queues.values()]) sweep.passUnseen(Infinity);
    }

    const rest = <T>(column: T[]): T[] => waiting.slice(count).map((index) => column[index]);
    [this.#submitsNs, this.#startsNs, this.#endsNs] = [submitsNs, startsNs, endsNs].map(rest);
    this.#hostsNs = rest(this.#hostsNs);
    this.#sources = rest(sources);
    const done = new Set([...calls.slice(0, count), ...untimed.slice(0, nextUntimed)]);
    for (const call of calls.slice(count)) done.delete(call);
    const newest = <T>(list: T[], of: number): T[] =>
      list.slice(Math.max(0, list.length - Math.ceil((1 - share / 2) * of)));
    this.#submits = newest(
      submits.filter((submit) => !done.has(submit)),
      submits.length,
    );
    const stillNeeded = <T extends Stretch>(list: T[]): T[] =>
      newest(
        list.filter(({ endNs }) => endNs > this.#sweep.reachedNs),
        list.length,
      );
    this.#spans = stillNeeded(spans);
    this.#cpuTimes = stillNeeded(this.#cpuTimes);
  }

  #claimsOf(
    gap: IdleTime,
    spans: readonly HostSpan[],
    cpuTimes: readonly CpuTime[],
    hostNs: number,
  ): Claim[] {
    const tracingNs = hostNs - this.#claimedAheadNs;
    const claims = explainGap(gap, spans, cpuTimes, tracingNs);
    this.#claimedAheadNs = Math.min(MAX_CLAIMED_AHEAD_NS, Math.max(0, tracingNsOf(claims) - tracingNs));
    return claims;
  }

  #found(
    { startNs, endNs, submitNs, submit }: IdleTime,
    claims: readonly Claim[],
    spans: readonly HostSpan[],
    cpuTimes: readonly CpuTime[],
  ): void {
    this.idleNs = { ...this.idleNs };
    for (const { cause, ns } of claims) this.idleNs[cause] += ns;
    if (endNs - startNs > this.longest.endNs - this.longest.startNs && claims[0]?.cause !== 'untimed')
      this.longest = { startNs, endNs, claims };
    this.onGap({ startNs, endNs, submitNs, submit, of: this, claims, spans, cpuTimes });
  }
}

/** Returns a function that gives those which overlap a gap. They are sorted by their start, and so must the gaps be. */
export function overlapFinder<T extends Stretch>(sorted: readonly T[]): (gap: IdleTime) => readonly T[] {
  let active: T[] = [];
  let next = 0;
  return ({ startNs, endNs }) => {
    while (next < sorted.length && sorted[next].timeNs < endNs) active.push(sorted[next++]);
    return (active = active.filter((each) => each.endNs > startNs));
  };
}

function unseenOf(source: Track | UnseenWork): UnseenWork | undefined {
  return 'reason' in source ? source : undefined;
}

/** One call may both submit work and do something else, as a copy that waits for its result does. */
export function makesSubmission({ activity, attributes }: HostSpan): boolean {
  return activity === Activity.Submit || attributes.get('submits') === 1;
}

/** The span of the submit that was under way at this time. If several threads were submitting, the latest to begin. */
export function callAt(submits: readonly HostSpan[], timeNs: number): HostSpan | undefined {
  const after = firstIndex(submits.length, (i) => submits[i].timeNs > timeNs);
  return submits
    .slice(Math.max(0, after - MAX_CONCURRENT_SUBMITS), after)
    .findLast(({ endNs }) => endNs >= timeNs);
}

/** Whether other threads have samples, but not the one that ended the gap. That one runs native code. */
export function endedByNativeThread({ of: { sampledThreads }, submit }: Gap): boolean {
  return sampledThreads.size > 0 && submit !== undefined && !sampledThreads.has(submit.thread);
}
