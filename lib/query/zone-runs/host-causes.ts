// Explains the time in which one run of a zone was neither on the GPU nor in its queue, by the rules for an idle gap.

import type { CpuTime, HostSpan } from '../../model/catalog';
import { type Interval, touches } from '../../stats/intervals';
import { firstIndex } from '../../util/first-index';
import type { Cause } from '../gaps/causes';
import { byStart, explainGap, type IdleTime, isWait } from '../gaps/explain-gap';
import { callAt, makesSubmission, overlapFinder } from '../gaps/process-gaps';
import type { Turn } from './run';

/** `awaiting` is time in which its thread served other zones. So it waited for something that the trace does not show. */
export type HostCause = Exclude<Cause, 'gpu'> | 'awaiting';
export type HostTimes = Partial<Record<HostCause, number>>;

/** If others submit more often than this share of a stretch, its thread was free for them. */
const BLOCKED_SHARE = 0.1;

export interface HostTime {
  readonly onHost: readonly Interval[];
  /** These are sorted by their start. */
  readonly turns: readonly Turn[];
  readonly waits: readonly Interval[];
}

type Marks = readonly (HostSpan | CpuTime)[];

class HostCauses {
  readonly timesNs: HostTimes = {};
  readonly #submits: HostSpan[];
  /** The call that submitted each of the run's turns. */
  readonly #ownSubmits: (HostSpan | undefined)[];
  readonly #isOwn: Set<HostSpan | undefined>;
  readonly #spansIn: (gap: IdleTime) => readonly HostSpan[];
  readonly #cpuTimesIn: (gap: IdleTime) => readonly CpuTime[];

  /** `marks` are sorted by their start. */
  constructor(
    private readonly run: HostTime,
    marks: Marks,
  ) {
    const spans = marks.filter((mark) => mark.type === 'hostSpan');
    this.#submits = spans.filter(makesSubmission);
    this.#ownSubmits = run.turns.map(({ submitNs }) => callAt(this.#submits, submitNs));
    this.#isOwn = new Set(this.#ownSubmits);
    this.#spansIn = overlapFinder(spans);
    this.#cpuTimesIn = overlapFinder(marks.filter((mark) => mark.type === 'cpuTime'));
  }

  /** Call it for each stretch in turn. Another zone's submit shows that the thread was free, so those cut it into parts. */
  explainStretch([startNs, endNs]: Interval): void {
    const { turns } = this.run;
    const next = firstIndex(turns.length, (i) => turns[i].startNs >= endNs);
    const { submitNs = Infinity, tracingNs = 0 } = turns.at(next) ?? {};
    const call = this.#ownSubmits.at(Math.min(next, turns.length - 1));
    const cutsNs = this.#submitsOfOthers(startNs, Math.min(endNs, submitNs), call);
    for (const [index, toNs] of [...cutsNs, endNs].entries()) {
      const part = { startNs: cutsNs[index - 1] ?? startNs, endNs: toNs };
      const isShort = cutsNs.length > 1 && toNs - part.startNs < BLOCKED_SHARE * (endNs - startNs);
      // A part that no submit of the run's ends is explained as if its thread had made one then.
      const imagined = call && { ...call, timeNs: toNs, endNs: toNs };
      if (submitNs <= toNs) this.#explainPart({ ...part, submitNs, submit: call }, tracingNs);
      else if (isShort) this.#add('awaiting', toNs - part.startNs);
      else this.#explainPart({ ...part, submitNs: toNs, submit: imagined }, 0);
    }
  }

  /** The times of those that the thread of `call` made. */
  #submitsOfOthers(fromNs: number, toNs: number, call: HostSpan | undefined): number[] {
    const submits = this.#submits;
    const [first, end] = [fromNs, toNs].map((ns) =>
      firstIndex(submits.length, (i) => submits[i].timeNs > ns),
    );
    return submits
      .slice(first, end)
      .filter((each) => each.thread === call?.thread && !this.#isOwn.has(each))
      .map(({ timeNs }) => timeNs);
  }

  #explainPart(part: IdleTime, tracingNs: number): void {
    const spans = this.#spansIn(part);
    const onlyOthersWait =
      !touches(this.run.waits, part.startNs, part.endNs) &&
      spans.some((span) => span.isAsync && isWait(span) && span.zoneId);
    for (const { cause, ns } of explainGap(part, spans, this.#cpuTimesIn(part), tracingNs))
      this.#add(cause === 'gpu' ? 'submit' : cause === 'readback' && onlyOthersWait ? 'awaiting' : cause, ns);
  }

  #add(cause: HostCause, ns: number): void {
    this.timesNs[cause] = (this.timesNs[cause] ?? 0) + ns;
  }
}

/** `marks` are those of its process, in any order. */
export function hostCausesOf(run: HostTime, marks: Marks): HostTimes {
  const { onHost, turns } = run;
  if (onHost.length === 0) return {};
  const fromNs = Math.min(onHost[0][0], turns.at(0)?.submitNs ?? Infinity);
  const toNs = Math.max(onHost.at(-1)![1], turns.at(-1)?.submitNs ?? -Infinity);
  const causes = new HostCauses(
    run,
    marks.filter(({ timeNs, endNs }) => endNs >= fromNs && timeNs <= toNs).sort(byStart),
  );
  for (const stretch of onHost) causes.explainStretch(stretch);
  return causes.timesNs;
}
