// The findings about each queue: for how long it was busy, and when it was idle.

import { type Track, wholeOf } from '../model/catalog';
import { processLabel } from '../model/display-names';
import { type Cause, CAUSE_NAMES, largestCause, timesOfClaims } from '../query/gaps/causes';
import type { Gaps } from '../query/gaps/gaps';
import type { ProcessGaps } from '../query/gaps/process-gaps';
import type { Reading } from '../query/reading';
import { sum } from '../util/sum';
import { formatCount, formatDuration, formatPercent, printable } from '../util/text';
import { withSubject } from './finding-subject';

/** Idle time is reported if it is at least this share of the span, and one gap is at least NOTABLE_GAP_NS long. */
const NOTABLE_IDLE_SHARE = 0.05;
const NOTABLE_GAP_NS = 50_000;
/** Work without a time, and compiling, are mentioned from this share of the span on. */
const NOTABLE_SHARE = 0.01;
/** With more queues than this, only the busiest get their own findings, and one finding sums up the rest. */
const MAX_QUEUES = 4;
const MAX_NAME_LENGTH = 120;

export interface IdleGap {
  /** When the gap began, counted from the trace's first zone or mark, as on the ruler of the HTML report. */
  afterNs: number;
  durationNs: number;
  /** True if, for most of the gap, the host had not yet submitted the next work. */
  waitingForHost: boolean;
  /** What most of the gap went to. It is absent if another queue of the process was busy for most of it. */
  cause?: Cause;
}

type OfQueue = { message: string; pid: number; host?: string; queue: string };
export type QueueFinding =
  | (OfQueue & {
      type: 'busy';
      busyNs: number;
      /** From the queue's first zone to its last. */
      spanNs: number;
      /** The span of the verdict, of which the message gives shares. */
      processSpanNs: number;
      untimedNs?: number;
      compilingNs?: number;
    })
  | (OfQueue & {
      type: 'idle';
      idleNs: number;
      waitingForHostNs: number;
      longest: IdleGap[];
      /** The longest gap of the process, if it is longer than those. It lies before the queue's first work or after its last. */
      longestOfAll?: Omit<IdleGap, 'waitingForHost'>;
    })
  | { type: 'otherQueues'; message: string; count: number; busyNs: number };

/** At the detail 'zones', work outside the program's zones is not timed, so the queue may be busy between them. */
const seesAllWork = ({ process }: Track): boolean => process.detail !== 'zones';

const ownerOf = ({ process, queue }: Track): Omit<OfQueue, 'message'> => ({
  pid: process.pid,
  host: process.hostLabel,
  queue: queue!.name,
});

function busyFinding(track: Track, gaps: ProcessGaps, reading: Reading, withPid: boolean): QueueFinding {
  const { spanNs } = gaps;
  const { busyNs, spanNs: ownSpanNs } = reading.busy.queues.of(track);
  const untimedNs = gaps.queues.of(track).unseenNs;
  const firstRuns = reading.firstRunsInPart.filter((run) => run.track === track);
  const compilingNs = Math.floor(sum(firstRuns.map((run) => run.compilingNs)));
  const percent = (ns: number): string => formatPercent(ns / spanNs);
  const message = [
    printable(track.queue!.name, MAX_NAME_LENGTH),
    withPid && ` (${printable(processLabel(track.process), MAX_NAME_LENGTH)})`,
    ` was ${seesAllWork(track) ? 'busy' : "inside the program's zones"} for ${percent(busyNs)} of ${formatDuration(spanNs)}`,
    compilingNs >= NOTABLE_SHARE * spanNs &&
      `: ${percent(busyNs - compilingNs)} with work, and ${percent(compilingNs)} with compiling in first runs`,
    untimedNs >= NOTABLE_SHARE * spanNs &&
      `, and for up to ${percent(untimedNs)} more with work that has no time`,
    '.',
  ];
  return {
    type: 'busy',
    message: message.filter(Boolean).join(''),
    ...ownerOf(track),
    busyNs,
    spanNs: ownSpanNs,
    processSpanNs: spanNs,
    ...(untimedNs > 0 && { untimedNs }),
    ...(compilingNs > 0 && { compilingNs }),
  };
}

function describeGap(afterNs: number, durationNs: number, why: string): string {
  return `${formatDuration(durationNs)} at ${formatDuration(Math.max(0, afterNs))} (${why})`;
}

function idleFindings(track: Track, gaps: ProcessGaps, { extent, busy }: Reading): QueueFinding[] {
  const { idleNs, hostNs, longest: longestGaps } = gaps.queues.of(track);
  const rulerNs = (timeNs: number): number => timeNs + extent.offsetOf(gaps.catalog) - extent.startNs;
  const longest = longestGaps
    .filter((gap) => gap.durationNs >= NOTABLE_GAP_NS)
    .map((gap) => ({
      afterNs: rulerNs(gap.startNs),
      durationNs: gap.durationNs,
      waitingForHost: gap.hostNs >= gap.durationNs / 2,
      cause: gap.cause,
    }));
  if (longest.length === 0 || idleNs < NOTABLE_IDLE_SHARE * gaps.spanNs) return [];
  const list = longest.map(({ afterNs, durationNs, waitingForHost, cause }) => {
    const when = waitingForHost ? 'not yet submitted' : 'already submitted';
    const why = !cause
      ? when
      : CAUSE_NAMES[cause] + (cause === 'unknown' && !waitingForHost ? `, ${when}` : '');
    return describeGap(afterNs, durationNs, why);
  });
  const { firstNs, lastNs, spanNs } = busy.queues.of(track);
  const unusedNs = gaps.spanNs - spanNs;
  const { startNs, endNs, claims } = gaps.longest;
  const outside = endNs <= firstNs ? 'before its first work' : startNs >= lastNs && 'after its last work';
  const longestOfAll =
    outside && endNs - startNs > longest[0].durationNs
      ? { afterNs: rulerNs(startNs), durationNs: endNs - startNs, cause: largestCause(timesOfClaims(claims)) }
      : undefined;
  const gapsText = longestOfAll
    ? `The GPU's longest gap came ${outside}: ` +
      `${describeGap(longestOfAll.afterNs, longestOfAll.durationNs, CAUSE_NAMES[longestOfAll.cause])}. Longest between its submissions`
    : 'Longest gaps';
  const unused = ` It had no work for ${formatDuration(unusedNs)} more, before its first or after its last.`;
  const message =
    `It ${seesAllWork(track) ? 'sat idle' : 'was between zones'} for ${formatDuration(idleNs)}, ` +
    `${formatPercent(hostNs / idleNs)} of that waiting for the host to submit. ${gapsText}: ${list.join(', ')}.` +
    (unusedNs >= NOTABLE_IDLE_SHARE * gaps.spanNs ? unused : '');
  const figures = { idleNs, waitingForHostNs: hostNs, longest, ...(longestOfAll && { longestOfAll }) };
  return [{ type: 'idle', message, ...ownerOf(track), ...figures }];
}

export function queueFindings(reading: Reading, gaps: Gaps): QueueFinding[] {
  const queues = [...reading.busy.queues].filter(([, queue]) => queue.spanNs > 0);
  const withPid = new Set(queues.map(([{ process }]) => wholeOf(process))).size > 1;
  const rest =
    queues.length > MAX_QUEUES
      ? queues.sort(([, a], [, b]) => b.busyNs - a.busyNs).splice(MAX_QUEUES - 1)
      : [];
  const findings = queues.flatMap(([track]) => {
    const own = gaps.of(track.process);
    const found = [busyFinding(track, own, reading, withPid), ...idleFindings(track, own, reading)];
    return found.map((finding) => withSubject({ queue: track }, finding));
  });
  if (rest.length === 0) return findings;
  const [count, busyNs] = [rest.length, sum(rest.map(([, queue]) => queue.busyNs))];
  const message = `${formatCount(count)} more queues were busy for ${formatDuration(busyNs)} in all. The HTML report shows each.`;
  return [
    ...findings,
    withSubject({ queues: rest.map(([track]) => track) }, { type: 'otherQueues', message, count, busyNs }),
  ];
}
