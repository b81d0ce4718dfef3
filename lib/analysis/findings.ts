// Finds what a table of totals does not show, such as idle queues, slow first executions and zones too short to time well.

import { hasTracersTimestamps } from '../model/capabilities';
import { processLabel } from '../model/display-names';
import { formatCount, formatDuration, formatPercent, printable } from '../util/text';
import type { Batch } from '../model/batch';
import { type Catalog, type NameInfo, type ProcessInfo, type Track, wholeOf } from '../model/catalog';
import { type Columns, RowFlags } from '../model/columns';
import { Kind, KINDS } from '../format/records';
import { startsTrace } from '../model/host-spans';
import { isAutomaticScope, isKernel } from '../model/kinds';
import { survivesRounding } from '../model/rounding';
import type { Detail } from '../model/types';
import { Copies, type CopiesFinding } from './copies';
import { aboutProcess } from './finding-process';
import { MemoryGrowth, type MemoryGrowthFinding } from './memory-growth';
import { QueueActivity } from './queue-activity';
import { EARLY_EXECUTIONS, type SlowStart, SlowStartDetector } from './slow-start';
import { type Cause, CAUSE_NAMES } from './verdict/causes';
import { type GapListener, Verdict, type VerdictFinding } from './verdict/verdict';

/**
 * Idle time is reported if it is at least this share of a queue's time, and one gap is at least NOTABLE_GAP_NS long.
 */
const NOTABLE_IDLE_SHARE = 0.05;
const NOTABLE_GAP_NS = 50_000;
const NOTABLE_UNTIMED_SHARE = 0.01;

/** With more queues than this, only the busiest get their own findings, and one finding sums up the rest. */
const MAX_QUEUES = 4;

const MAX_SLOW_STARTS = 3;

/** Writing a timestamp costs a GPU 1 to 3 µs, which is most of the time of a zone shorter than this. */
const SHORT_NS = 5000;
const MIN_SHORT_ZONES = 20;

/**
 * Kinds of zone, each with the finest detail that does not create them. It is null for the program's own zones, which
 * exist at every detail.
 */
const COARSER_DETAILS: readonly (readonly [readonly Kind[], Detail | null])[] = [
  [[...KINDS.keys()].filter(isKernel), 'barrier'],
  [[Kind.Draw], 'dispatch'],
  [[Kind.Barrier], 'submit'],
  [[Kind.Zone], null],
];

const MAX_NAME_LENGTH = 60;

export interface IdleGap {
  /** When the gap began, counted from the trace's first zone or mark, as on the ruler of the HTML report. */
  afterNs: number;
  durationNs: number;
  /** True if, for most of the gap, the host had not yet submitted the next work. */
  waitingForHost: boolean;
  /** What most of the gap went to. It is absent if another queue of the process was busy for most of it. */
  cause?: Cause;
}

export type Finding = { message: string } & (
  | {
      type: 'busy';
      pid: number;
      host?: string;
      queue: string;
      busyNs: number;
      spanNs: number;
      untimedNs?: number;
    }
  | {
      type: 'idle';
      pid: number;
      host?: string;
      queue: string;
      idleNs: number;
      waitingForHostNs: number;
      longest: IdleGap[];
    }
  | { type: 'otherQueues'; count: number; busyNs: number }
  | ({ type: 'slowFirstRun'; name: string; kind: string } & SlowStart)
  | VerdictFinding
  | CopiesFinding
  | MemoryGrowthFinding
  | { type: 'shortZones'; count: number; of: number; underNs: number; detail: Detail | null }
);

/** Gathers findings over any number of batches, in memory that does not grow with their zones. */
export class Findings {
  readonly #queues = new Map<Track, QueueActivity>();
  /** The time of the first zone or mark in each trace. */
  readonly #firstNs = new Map<Catalog, number>();
  /** For each name of each process, a detector for each kind of zone. */
  readonly #detectors = new Map<NameInfo, (SlowStartDetector | undefined)[]>();
  /** Indexed by kind: how many zones have timestamps of their own, and how many of those are short. */
  readonly #timed = new Float64Array(KINDS.length);
  readonly #short = new Float64Array(KINDS.length);
  readonly #verdict: Verdict;
  readonly #copies = new Copies();
  readonly #memory = new MemoryGrowth();

  constructor(onGap?: GapListener, wasSampled = false) {
    this.#verdict = new Verdict(onGap, wasSampled);
  }

  add(batch: Batch): void {
    const { slices, marks, catalog } = batch;
    this.#verdict.add(batch);
    let firstNs = this.#firstNs.get(catalog) ?? Infinity;
    for (const mark of marks) {
      if (startsTrace(mark)) firstNs = Math.min(firstNs, mark.timeNs);
      else if (mark.type === 'counter') this.#memory.add(mark.counter, mark.timeNs, mark.value);
      else if (mark.type === 'unseen') this.#activityOf(mark.track).addUnseen(mark);
    }
    for (const { columns, from, to } of slices) {
      for (let i = from; i < to; i++) {
        const track = catalog.tracks[columns.track[i]];
        if (!track.queue) continue;
        const queue = this.#activityOf(track);
        queue.add(columns, i);
        firstNs = Math.min(firstNs, queue.firstNs);

        const kind: Kind = columns.kind[i];
        const busyNs = columns.busyNs[i];
        if (!survivesRounding(track.queue?.roundingNs, busyNs)) continue;
        if (!(columns.flags[i] & RowFlags.Window)) {
          this.#timed[kind]++;
          // A net time already leaves out the cost of the timestamp, for a dispatch and for the barrier zone around it.
          const isNet =
            kind === Kind.Barrier ? columns.timestampNs[i] > 0 : columns.flags[i] & RowFlags.HasNetTime;
          if (busyNs < SHORT_NS && !isNet && hasTracersTimestamps(track)) this.#short[kind]++;
        }
        if (columns.bytes[i] > 0) this.#copies.add(track.process.names[columns.name[i]], columns, i);
        // A zone that spends most of its time in the zones inside it would only repeat their findings.
        const isOwnWork = !isAutomaticScope(kind) && columns.selfNs[i] >= busyNs / 2;
        if (isOwnWork && hasKnownSize(columns, i))
          this.#addExecution(track.process.names[columns.name[i]], columns, i);
      }
    }
    this.#firstNs.set(catalog, firstNs);
  }

  list(): Finding[] {
    const queues = [...this.#queues].filter(([, queue]) => queue.lastNs > queue.firstNs);
    const manyProcesses = queues.some(([{ process }]) => wholeOf(process) !== wholeOf(queues[0][0].process));
    const rest =
      queues.length > MAX_QUEUES
        ? queues.sort(([, a], [, b]) => b.busyNs - a.busyNs).splice(MAX_QUEUES - 1)
        : [];
    const verdict = this.#verdict.findings();
    return [
      ...queues.flatMap(([track, queue]) =>
        aboutProcess(
          track.process,
          queueFindings(track, queue, this.#zeroOf(track), manyProcesses, this.#verdict),
        ),
      ),
      ...otherQueues(rest.map(([, queue]) => queue)),
      ...this.#slowStarts(),
      ...this.#shortZones(),
      ...verdict,
      ...this.#copies.findings(),
      ...this.#memory.findings((process) => this.#workOf(process)),
    ];
  }

  #activityOf(track: Track): QueueActivity {
    let queue = this.#queues.get(track);
    if (!queue) this.#queues.set(track, (queue = new QueueActivity()));
    return queue;
  }

  /** When the first GPU work of a process began, and when its last ended. */
  #workOf(process: ProcessInfo): [number, number] {
    const queues = [...this.#queues].flatMap(([track, queue]) => (track.process === process ? [queue] : []));
    return [
      Math.min(...queues.map(({ firstNs }) => firstNs)),
      Math.max(...queues.map(({ lastNs }) => lastNs)),
    ];
  }

  /** The earliest moment in any of the traces, counted from the origin of the trace that `track` belongs to. */
  #zeroOf(track: Track): number {
    const traces = [...this.#firstNs];
    const [{ placedNs }] = traces.find(([{ tracks }]) => tracks[track.index] === track)!;
    return Math.min(...traces.map(([catalog, firstNs]) => Number(catalog.placedNs - placedNs) + firstNs));
  }

  #addExecution(name: NameInfo, columns: Columns, row: number): void {
    let byKind = this.#detectors.get(name);
    if (!byKind) this.#detectors.set(name, (byKind = []));
    const { groups } = columns;
    const size =
      columns.flags[row] & RowFlags.Groups ? groups[3 * row] * groups[3 * row + 1] * groups[3 * row + 2] : 0;
    (byKind[columns.kind[row]] ??= new SlowStartDetector(size)).add(columns.busyNs[row], size);
  }

  /** Reports the names whose slow first executions cost the most time. */
  #slowStarts(): Finding[] {
    const found: Extract<Finding, { type: 'slowFirstRun' }>[] = [];
    for (const [{ text: name }, byKind] of this.#detectors) {
      byKind.forEach((detector, kind) => {
        const start = detector?.slowStart();
        if (!start) return;
        const when =
          start.slowRuns === 1
            ? 'the first time'
            : `over ${start.slowRuns} of its first ${EARLY_EXECUTIONS} executions`;
        const message =
          `"${printable(name, MAX_NAME_LENGTH)}" took ${formatDuration(start.slowNs)} ${when}, ` +
          `then ${formatDuration(start.laterMeanNs)} on average. Warm it up before you measure.`;
        found.push({ type: 'slowFirstRun', message, name, kind: KINDS[kind], ...start });
      });
    }
    const lostNs = ({ slowNs, slowRuns, laterMeanNs }: SlowStart): number => slowNs - slowRuns * laterMeanNs;
    return found.sort((a, b) => lostNs(b) - lostNs(a)).slice(0, MAX_SLOW_STARTS);
  }

  #costOf(detail: Detail): string {
    const tracks = [...this.#queues.keys()];
    const each = Math.max(...tracks.map(({ cost }) => cost.timestampNs ?? NaN));
    const time = Number.isNaN(each) ? '1 to 3 µs' : formatDuration(each);
    const units = { submit: 'two for each submission', barrier: 'one for each barrier' } as Partial<
      Record<Detail, string>
    >;
    return `Its timestamps still cost ${time} each, and it writes ${units[detail] ?? 'one for each dispatch, copy and pass'}.`;
  }

  #shortZones(): Finding[] {
    for (const [kinds, detail] of COARSER_DETAILS) {
      const count = kinds.reduce((sum, kind) => sum + this.#short[kind], 0);
      const of = kinds.reduce((sum, kind) => sum + this.#timed[kind], 0);
      if (count < MIN_SHORT_ZONES || count <= of / 2) continue;
      const message =
        `${formatCount(count)} of ${formatCount(of)} zones took under ${SHORT_NS / 1000} µs, so most ` +
        `of their time is the cost of the timestamps themselves. ` +
        (detail
          ? `For more accurate totals, use detail "${detail}". ${this.#costOf(detail)}`
          : 'Put more work in each zone.');
      return [{ type: 'shortZones', message, count, of, underNs: SHORT_NS, detail }];
    }
    return [];
  }
}

/** An indirect dispatch has no known size, so a slow first one may simply have had more to do. A copy has no warm-up. */
function hasKnownSize({ kind, flags }: Columns, row: number): boolean {
  return (kind[row] as Kind) === Kind.Dispatch
    ? (flags[row] & RowFlags.Groups) !== 0
    : (kind[row] as Kind) !== Kind.Copy;
}

function otherQueues(queues: QueueActivity[]): Finding[] {
  const count = queues.length;
  if (count === 0) return [];
  const busyNs = queues.reduce((sum, queue) => sum + queue.busyNs, 0);
  const message = `${formatCount(count)} more queues were busy for ${formatDuration(busyNs)} in all. The HTML report shows each.`;
  return [{ type: 'otherQueues', message, count, busyNs }];
}

function queueFindings(
  { process, queue: stats }: Track,
  activity: QueueActivity,
  zeroNs: number,
  withPid: boolean,
  verdict: Verdict,
): Finding[] {
  activity.finishSubmission();
  const { busyNs, idleNs, hostNs, untimedNs, firstNs } = activity;
  const { pid, hostLabel: host } = process;
  const queue = stats!.name;
  const label =
    printable(queue, 2 * MAX_NAME_LENGTH) +
    (withPid ? ` (${printable(processLabel(process), 2 * MAX_NAME_LENGTH)})` : '');
  const spanNs = activity.lastNs - firstNs;
  // At the detail 'zones', work outside the program's zones is not timed, so the queue may be busy between them.
  const seesAll = process.detail !== 'zones';
  const share = `${formatPercent(busyNs / spanNs)} of ${formatDuration(spanNs)}`;
  const busy = `${label} was ${seesAll ? 'busy' : "inside the program's zones"} for ${share}`;
  const unseen =
    untimedNs >= NOTABLE_UNTIMED_SHARE * spanNs
      ? `, and for up to ${formatPercent(untimedNs / spanNs)} more with work that has no time`
      : '';
  const findings: Finding[] = [
    {
      type: 'busy',
      message: `${busy}${unseen}.`,
      pid,
      host,
      queue,
      busyNs,
      spanNs,
      ...(untimedNs > 0 && { untimedNs }),
    },
  ];

  const longest = activity.longestGaps
    .filter((gap) => gap.durationNs >= NOTABLE_GAP_NS)
    .map((gap) => ({
      afterNs: gap.startNs - zeroNs,
      durationNs: gap.durationNs,
      waitingForHost: gap.hostNs >= gap.durationNs / 2,
      cause: verdict.causeOfGap(process, gap.startNs, gap.durationNs),
    }));
  if (longest.length === 0 || idleNs < NOTABLE_IDLE_SHARE * spanNs) return findings;
  const gaps = longest.map(({ afterNs, durationNs, waitingForHost, cause = 'unknown' }) => {
    const why = cause !== 'unknown' ? CAUSE_NAMES[cause] : waitingForHost ? 'host' : 'already submitted';
    return `${formatDuration(durationNs)} at ${formatDuration(afterNs)} (${why})`;
  });
  const message =
    `It ${seesAll ? 'sat idle' : 'was between zones'} for ${formatDuration(idleNs)}, ` +
    `${formatPercent(hostNs / idleNs)} of that waiting for the host to submit. Longest gaps: ${gaps.join(', ')}.`;
  return [
    ...findings,
    { type: 'idle', message, pid, host, queue, idleNs, waitingForHostNs: hostNs, longest },
  ];
}
