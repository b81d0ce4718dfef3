// Explains the time in which one run of a zone was neither on the GPU nor in its queue, by the rules for an idle gap.

import { Activity } from '../../format/records';
import type { CpuTime, HostSpan } from '../../model/catalog';
import { type Interval, touches } from '../../stats/intervals';
import { firstIndex } from '../../util/first-index';
import type { Cause, Claim } from '../gaps/causes';
import { byStart, explainGap, isWait } from '../gaps/explain-gap';
import { callAt, overlapFinder } from '../gaps/process-gaps';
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

/** `marks` are those of its process, in any order. */
export function hostCausesOf(
  { onHost, turns, waits }: HostTime,
  marks: readonly (HostSpan | CpuTime)[],
): HostTimes {
  const timesNs: HostTimes = {};
  if (onHost.length === 0) return timesNs;
  const add = (cause: HostCause, ns: number): number => (timesNs[cause] = (timesNs[cause] ?? 0) + ns);
  const fromNs = Math.min(onHost[0][0], turns.at(0)?.submitNs ?? Infinity);
  const toNs = Math.max(onHost.at(-1)![1], turns.at(-1)?.submitNs ?? -Infinity);
  const near = marks.filter(({ timeNs, endNs }) => endNs >= fromNs && timeNs <= toNs).sort(byStart);
  const spans = near.filter((mark) => mark.type === 'hostSpan');
  const submits = spans.filter(
    ({ activity, attributes }) => activity === Activity.Submit || attributes.get('submits') === 1,
  );
  const ownSubmits = turns.map(({ submitNs }) => callAt(submits, submitNs));
  const own = new Set(ownSubmits);
  const [spansIn, cpuTimesIn] = [
    overlapFinder(spans),
    overlapFinder(near.filter((mark) => mark.type === 'cpuTime')),
  ];

  for (const [startNs, endNs] of onHost) {
    const next = firstIndex(turns.length, (i) => turns[i].startNs >= endNs);
    const [turn, call] = [turns.at(next), ownSubmits.at(Math.min(next, turns.length - 1))];
    const submitNs = turn?.submitNs ?? Infinity;
    // A submit of another zone's shows that the thread was not held by this one.
    const ends = submits
      .slice(
        firstIndex(submits.length, (i) => submits[i].timeNs > startNs),
        firstIndex(submits.length, (i) => submits[i].timeNs >= Math.min(endNs, submitNs)),
      )
      .filter((each) => each.thread === call?.thread && !own.has(each))
      .map(({ timeNs }) => timeNs);
    [...ends, endNs].reduce((partStartNs, partEndNs) => {
      if (
        ends.length > 1 &&
        partEndNs - partStartNs < BLOCKED_SHARE * (endNs - startNs) &&
        partEndNs <= submitNs
      )
        return (add('awaiting', partEndNs - partStartNs), partEndNs);
      const isLast = submitNs <= partEndNs;
      const submit = isLast ? call : call && { ...call, timeNs: partEndNs, endNs: partEndNs };
      const gap = { startNs: partStartNs, endNs: partEndNs, submitNs: Math.min(submitNs, partEndNs), submit };
      const active = spansIn(gap);
      const onlyOthersWait =
        !touches(waits, partStartNs, partEndNs) &&
        active.some((span) => span.isAsync && isWait(span) && span.zoneId);
      const causeOf = ({ cause }: Claim): HostCause =>
        cause === 'gpu' ? 'submit' : cause === 'readback' && onlyOthersWait ? 'awaiting' : cause;
      for (const claim of explainGap(gap, active, cpuTimesIn(gap))) add(causeOf(claim), claim.ns);
      return partEndNs;
    }, startNs);
  }
  return timesNs;
}
