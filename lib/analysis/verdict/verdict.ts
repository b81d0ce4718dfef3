// Says what the time from the first submit to the last completion went to.

import { Kind } from '../../format/records';
import type { Batch } from '../../model/batch';
import { type ProcessInfo, wholeOf } from '../../model/catalog';
import { formatDuration, formatPercent } from '../../util/text';
import { BusyTime } from './busy-time';
import {
  type Cause,
  CAUSE_NAMES,
  CAUSES,
  type Claim,
  largestCause,
  SAMPLED_CAUSES,
  timesOfClaims,
} from './causes';
import { Evidence } from './evidence';
import type { IdleTime } from './explain-gap';
import { type GapSummary, summarizeGap } from './gap-summary';
import { describeFunction, type HotFunction, hotFunctions } from './hot-functions';
import { IdleTimeFinder } from './idle-time';
import { describeSpan, type Facts, verdictMessage } from './message';
import { Tally } from './tally';

/** With more submissions and spans than this, the older half is explained with what has been read so far. */
const MAX_KEPT = 400_000;

/** A trace of one submission that is shorter than this has nothing to explain. */
const MIN_SPAN_NS = 1e6;

/** Causes and functions below this share of the time are left out of messages. */
const MIN_SHOWN_SHARE = 0.005;
const SHOWN_FUNCTIONS = 3;

const KEPT_GAPS = 16;

export type VerdictFinding = { message: string } & (
  | { type: 'verdict'; cause: Cause; share: number; estimated?: true }
  | { type: 'causes'; spanNs: number; timesNs: Record<Cause, number> }
  | { type: 'javascript'; functions: HotFunction[] }
);

interface ExplainedGap extends IdleTime {
  readonly cause: Cause;
}

/** Is told of each time in which none of a process's queues ran work. Those of one process come in time order. */
export type GapListener = (process: ProcessInfo, gap: GapSummary) => void;

export class Verdict {
  readonly #finders = new Map<ProcessInfo, IdleTimeFinder>();
  /** For each process, its longest gaps. The longest comes first. */
  readonly #longest = new Map<ProcessInfo, ExplainedGap[]>();
  readonly #evidence = new Evidence();
  readonly #busy = new BusyTime();
  #kept = 0;

  constructor(
    private readonly onGap?: GapListener,
    private readonly wasSampled = false,
  ) {}

  add({ countedSlices, marks, catalog }: Batch): void {
    for (const mark of marks) {
      if (mark.type === 'unseen') {
        this.#finderOf(mark.track.process).addUnseen(mark);
        this.#kept++;
      }
      if (mark.type !== 'hostSpan') continue;
      this.#finderOf(mark.process).addSpan(mark);
      this.#busy.addSpan(mark);
      this.#kept++;
    }
    for (const { columns, from, to } of countedSlices) {
      for (let row = from; row < to; row++) {
        const track = catalog.tracks[columns.track[row]];
        if (!track.queue || track.process.detail === 'zones') continue;
        this.#busy.addZone(track, columns, row);
        if ((columns.kind[row] as Kind) !== Kind.Submit) continue;
        const startNs = columns.startNs[row];
        this.#finderOf(track.process).addSubmission(
          columns.submitNs[row],
          startNs,
          startNs + columns.durationNs[row],
        );
        this.#kept++;
      }
    }
    if (this.#kept > MAX_KEPT) this.#explain(0.5);
  }

  /** There are none unless every submission was timed, as it is from the detail `submit` on. */
  findings(): VerdictFinding[] {
    this.#explain(1);
    const facts = this.#facts();
    if (!facts) return [];
    const { spanNs, timesNs, functions } = facts;
    const cause = largestCause(timesNs);
    const estimate = SAMPLED_CAUSES.includes(cause) ? { estimated: true as const } : {};
    const found: VerdictFinding[] = [
      {
        type: 'verdict',
        cause,
        share: timesNs[cause] / spanNs,
        ...estimate,
        message: verdictMessage(cause, facts),
      },
      { type: 'causes', spanNs, timesNs, message: causesMessage(facts) },
    ];
    const shown = functionsWorthNaming(functions, spanNs);
    if (shown.length === 0) return found;
    const list = shown
      .map((hot) => `about ${formatDuration(hot.idleNs)} in ${describeFunction(hot)}`)
      .join('; ');
    return [
      ...found,
      { type: 'javascript', functions, message: `While the GPU was idle, JavaScript spent ${list}.` },
    ];
  }

  /** The main cause of a long gap on one queue, if all the process's queues were idle for most of it. Call findings() first. */
  causeOfGap(process: ProcessInfo, startNs: number, durationNs: number): Cause | undefined {
    return this.#longest
      .get(wholeOf(process))
      ?.find(
        (gap) => Math.min(gap.endNs, startNs + durationNs) - Math.max(gap.startNs, startNs) > durationNs / 2,
      )?.cause;
  }

  #finderOf(part: ProcessInfo): IdleTimeFinder {
    const process = wholeOf(part);
    const known = this.#finders.get(process);
    if (known) return known;
    const longest: ExplainedGap[] = [];
    const finder: IdleTimeFinder = new IdleTimeFinder((gap, claims, spans) => {
      const { sampledThreads } = finder;
      const isNative =
        sampledThreads.size > 0 && gap.submit !== undefined && !sampledThreads.has(gap.submit.thread);
      this.#evidence.add(gap, claims, spans, isNative);
      keepIfLong(longest, gap, claims);
      this.onGap?.(process, summarizeGap(gap, claims, { hasSamples: sampledThreads.size > 0, isNative }));
    });
    this.#longest.set(process, longest);
    this.#finders.set(process, finder);
    return finder;
  }

  #explain(share: number): void {
    this.#kept = 0;
    for (const finder of this.#finders.values()) {
      finder.explain(share);
      this.#kept += finder.size;
    }
  }

  /** The times of several processes are added up. */
  #facts(): Facts | undefined {
    const active = [...this.#finders].filter(([, finder]) => finder.submissions > 0);
    const sum = (of: (finder: IdleTimeFinder) => number): number =>
      active.reduce((total, [, finder]) => total + of(finder), 0);
    const spanNs = sum(({ firstSubmitNs, reachedNs }) => reachedNs - firstSubmitNs);
    if (spanNs === 0 || (spanNs < MIN_SPAN_NS && sum(({ submissions }) => submissions) === 1))
      return undefined;

    const evidence = this.#evidence;
    const { allNs, uploadNs, readbackNs, firstRuns, kernels, estimated } = this.#busy.parts();
    const busyNs = sum((finder) => finder.busyNs);
    // Queues that run at once share the time that passes.
    const passed = (ns: number): number => Math.floor(ns * Math.min(1, busyNs / (allNs || 1)));
    const firstRunsNs = passed(firstRuns.total);
    const timesNs = { ...evidence.idleNs };
    timesNs.compile += firstRunsNs;
    timesNs.upload += passed(uploadNs);
    timesNs.readback += passed(readbackNs);
    timesNs.gpu += busyNs - firstRunsNs - passed(uploadNs) - passed(readbackNs);

    const compiled = new Tally<string>();
    const nameOf = this.#busy.namer();
    for (const [name, ns] of evidence.kernels.ranked()) compiled.add(nameOf(name), ns);
    for (const [name, ns] of firstRuns.ranked()) compiled.add(name, ns);
    return {
      spanNs,
      processes: active.length,
      timesNs,
      evidence,
      functions: hotFunctions(evidence),
      kernels,
      kernelsEstimated: estimated,
      compiled,
      firstRunsNs,
      hasSamples: this.wasSampled || active.some(([, finder]) => finder.sampledThreads.size > 0),
      software: active.flatMap(([{ devices }]) => devices).find((device) => device.software)?.name,
    };
  }
}

/** Those that the message of the finding `javascript` names. */
export function functionsWorthNaming(functions: HotFunction[], spanNs: number): HotFunction[] {
  return functions.filter(({ idleNs }) => idleNs >= MIN_SHOWN_SHARE * spanNs).slice(0, SHOWN_FUNCTIONS);
}

function keepIfLong(longest: ExplainedGap[], gap: IdleTime, claims: readonly Claim[]): void {
  const lengthOf = ({ startNs, endNs }: IdleTime): number => endNs - startNs;
  if (longest.length === KEPT_GAPS && lengthOf(gap) <= lengthOf(longest[KEPT_GAPS - 1])) return;
  longest.push({ ...gap, cause: largestCause(timesOfClaims(claims)) });
  longest.sort((a, b) => lengthOf(b) - lengthOf(a)).splice(KEPT_GAPS);
}

function causesMessage(facts: Facts): string {
  const { spanNs, timesNs } = facts;
  const parts = CAUSES.filter((cause) => timesNs[cause] >= MIN_SHOWN_SHARE * spanNs)
    .sort((a, b) => timesNs[b] - timesNs[a])
    .map(
      (cause) =>
        `${CAUSE_NAMES[cause]} ${SAMPLED_CAUSES.includes(cause) ? 'about ' : ''}${formatPercent(timesNs[cause] / spanNs)}`,
    );
  return `The ${describeSpan(facts)} from the first submit to the last completion: ${parts.join(', ')}.`;
}
