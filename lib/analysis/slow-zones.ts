// The findings about single runs of zones: how long they took, and what made the slow ones slow.

import { KINDS } from '../format/records';
import { processLabel } from '../model/display-names';
import type { Extra } from '../query/contents/typical';
import type { TraceExtent } from '../query/extent';
import { CAUSE_NAMES, SAMPLED_CAUSES } from '../query/gaps/causes';
import { formatTime, processKey } from '../query/part/range';
import type { HostCause, HostTimes } from '../query/zone-runs/host-causes';
import type { Others } from '../query/zone-runs/neighbours';
import type { ZoneSelection } from '../query/zone-runs/selection';
import type { Series, SlowRun } from '../query/zone-runs/series';
import { slowestOf, stalledWithOthers } from '../query/zone-runs/slowest';
import { sum } from '../util/sum';
import {
  formatCount,
  formatCounted,
  formatDuration,
  formatPercent,
  printable,
  shortName,
} from '../util/text';
import { describeExtras } from './extras';
import { withSubject } from './finding-subject';
import { type Outlier, outliersOf } from './outliers';

export interface SlowZoneFinding {
  type: 'slowZone';
  message: string;
  name: string;
  kind: string;
  id: number;
  pid: number;
  host?: string;
  /** When it began, as `--from` counts. */
  atNs: number;
  /** From its begin until it had ended, and its work had. It is the sum of the next three. */
  elapsedNs: number;
  ownNs: number;
  queuedNs: number;
  hostNs: number;
  /** The parts of `hostNs`. */
  causesNs: HostTimes;
  /** Those that it waited for, and those that waited for it. */
  ahead: Others[];
  behind: Others[];
  extras: Extra[];
  /** How many runs it is compared with, and their medians. */
  of: number;
  typical: { elapsedNs: number; ownNs: number };
  /** No other run of its name took longer, apart from waiting for others. */
  isSlowest: boolean;
  /** Present if its work also lies in unrelated zones, so that `ownNs` holds theirs too. */
  shared?: true;
  /** Present if other zones lost the same time on the host, so that the cause may be any of them. */
  withOthers?: true;
  /** Present if the typical figures of `extras` come from a sample of the runs, or of their work. */
  estimated?: true;
}

export interface ZoneFinding {
  type: 'zone';
  message: string;
  name: string;
  /** How many runs the report shows. */
  selected: number;
  /** The rest is about all the timed runs of that name. */
  count: number;
  elapsed: { medianNs: number; p95Ns: number; p99Ns: number; worstNs: number; totalNs: number } | null;
  ownNs: number;
  queuedNs: number;
}

/** Parts of a time that are smaller than this share go unmentioned. */
const NOTABLE_SHARE = 0.02;

const SHARED =
  'So it may only have waited for one of those. Work has an owner if it is encoded or submitted with WebGPU inside zone().';

export const WITH_OTHERS = 'Other zones lost the same time, so the cause may lie in any of them.';

const HOST_CAUSE_NAMES: Record<HostCause, string> = {
  ...CAUSE_NAMES,
  awaiting: 'awaiting while other zones ran',
};

/** Whole nanoseconds that add up to `hostNs`, the largest first. */
function causesOf({ hostTimesNs = {} }: SlowRun, hostNs: number): HostTimes {
  const scale = Math.min(1, hostNs / (sum(Object.values(hostTimesNs)) || 1));
  const known = Object.entries(hostTimesNs)
    .filter(([cause]) => cause !== 'unknown')
    .map(([cause, ns]) => [cause, Math.floor(scale * ns)] as const);
  const all = [...known, ['unknown', hostNs - sum(known.map(([, ns]) => ns))] as const];
  return Object.fromEntries(all.filter(([, ns]) => ns > 0).sort((a, b) => b[1] - a[1]));
}

function describeOthers({ name, kind, count }: Others): string {
  if (kind === 'zone') return `${formatCount(count)} "${shortName(name)}"`;
  return formatCounted(count, 'submit') + (name && ` of "${shortName(name)}"`);
}

const listOf = (others: readonly Others[]): string => others.map(describeOthers).join(' and ');

/** The notable ones in parentheses, after a space. It may be empty. */
export function describeHostCauses({ elapsedNs, causesNs }: SlowZoneFinding): string {
  const causes = (Object.entries(causesNs) as [HostCause, number][])
    .filter(([, ns]) => ns >= NOTABLE_SHARE * elapsedNs)
    .slice(0, 3)
    .map(([cause, ns]) => {
      const about = (SAMPLED_CAUSES as readonly string[]).includes(cause) ? 'about ' : '';
      return `${HOST_CAUSE_NAMES[cause]} ${about}${formatDuration(ns)}`;
    });
  return causes.length > 0 ? ` (${causes.join(', ')})` : '';
}

function describeSplit(finding: SlowZoneFinding): string {
  const { ownNs, queuedNs, hostNs, ahead, shared } = finding;
  return [
    `${formatDuration(ownNs)} of ${shared ? 'GPU work that concurrent zones share' : 'its own GPU work'}`,
    queuedNs > 0
      ? `${formatDuration(queuedNs)} queued behind ${listOf(ahead) || 'other work'}`
      : 'no wait in the queue',
    `and ${formatDuration(hostNs)} on the host${describeHostCauses(finding)}`,
  ].join(', ');
}

export function describeVictims({ behind, elapsedNs }: SlowZoneFinding): string[] {
  const maxNs = Math.max(0, ...behind.map((each) => each.maxNs));
  if (maxNs < NOTABLE_SHARE * elapsedNs) return [];
  const isOne = sum(behind.map(({ count }) => count)) === 1;
  return [
    `Behind it in the queue, ${listOf(behind)} waited ${isOne ? '' : 'up to '}${formatDuration(maxNs)} for it.`,
  ];
}

function slowZoneFinding(
  { slow, series }: Outlier,
  extent: TraceExtent,
  namesProcess: boolean,
): SlowZoneFinding {
  const { run, split, contents, ahead = [], behind = [] } = slow;
  const [elapsedNs, ownNs, queuedNs] = [run.elapsedNs, split.ownNs, split.queuedNs].map(Math.round);
  const hostNs = Math.max(0, elapsedNs - ownNs - queuedNs);
  const { count } = series.elapsed;
  const isComparable = contents !== undefined && count > 1;
  const finding: SlowZoneFinding = {
    type: 'slowZone',
    message: '',
    name: run.name.text,
    kind: KINDS[run.kind],
    id: run.id + (run.process.idOffset ?? 0),
    pid: run.process.pid,
    host: run.process.hostLabel,
    atNs: Math.max(0, run.startNs + extent.offsetOf(run.catalog) - extent.startNs),
    elapsedNs,
    ownNs,
    queuedNs,
    hostNs,
    causesNs: causesOf(slow, hostNs),
    ahead,
    behind,
    extras: isComparable ? series.typical.extrasOf(contents, slow.apartNs, ownNs) : [],
    of: count,
    typical: { elapsedNs: series.elapsed.quantile(0.5), ownNs: series.own.quantile(0.5) },
    isSlowest: slow === slowestOf(series.slowRuns),
    shared: run.isShared || undefined,
    withOthers: stalledWithOthers(slow, series.slowRuns) || undefined,
    estimated: series.typical.estimated || undefined,
  };
  const where = namesProcess ? ` in ${printable(processLabel(run.process), 80)}` : '';
  const which =
    count > 1
      ? `One "${shortName(finding.name)}" of ${formatCount(count)}`
      : `The only "${shortName(finding.name)}"`;
  const typically = count > 1 ? ` (typically ${formatDuration(finding.typical.elapsedNs)})` : '';
  finding.message = [
    `${which}, at ${formatTime(finding.atNs)}${where}, took ${formatDuration(elapsedNs)}${typically}: ${describeSplit(finding)}.`,
    ...(finding.withOthers ? [WITH_OTHERS] : []),
    ...(finding.extras.length > 0 ? [describeExtras(finding.extras, series.typical.estimated)] : []),
    ...(isComparable && finding.extras.length === 0
      ? ['No kernel took notably longer in it than in a typical one.']
      : []),
    ...(run.isShared ? [SHARED] : describeVictims(finding)),
  ].join(' ');
  return withSubject({ zone: run.places[0] }, finding);
}

function findingsOf(outliers: readonly Outlier[], extent: TraceExtent): SlowZoneFinding[] {
  const working = [...extent.catalogs].flatMap(({ processes }) =>
    processes.filter(({ submissions }) => submissions > 0),
  );
  return outliers.map((outlier) =>
    slowZoneFinding(outlier, extent, new Set(working.map(processKey)).size > 1),
  );
}

export function outlierFindings(series: Iterable<Series>, extent: TraceExtent): SlowZoneFinding[] {
  return findingsOf(outliersOf(series), extent);
}

/** Says what a selection holds. */
export function zoneFinding({ runs: selected, survey: { name, series, only } }: ZoneSelection): ZoneFinding {
  const quoted = `"${shortName(name)}"`;
  const { elapsed, own, queuedNs = 0 } = series ?? {};
  const sentences = [
    only
      ? `This shows only the work of the ${quoted} that took longest, apart from waiting for others.`
      : `This shows only the work of ${formatCounted(selected, 'zone')} called ${quoted}.`,
  ];
  const figures = {
    type: 'zone' as const,
    name,
    selected,
    count: elapsed?.count ?? 0,
    ownNs: own?.total ?? 0,
    queuedNs: Math.round(queuedNs),
  };
  if (!elapsed) return { ...figures, message: sentences[0], elapsed: null };
  const [medianNs, p95Ns, p99Ns] = [0.5, 0.95, 0.99].map((share) => elapsed.quantile(share));
  const [median, p95, p99, worst] = [medianNs, p95Ns, p99Ns, elapsed.max].map(formatDuration);
  const [ownShare, queuedShare] = [own!.total, queuedNs].map((ns) =>
    formatPercent(ns / (elapsed.total || 1)),
  );
  if (elapsed.count > 1)
    sentences.push(
      `The time that passed in all ${formatCount(elapsed.count)}: median ${median}, p95 ${p95}, p99 ${p99}, worst ${worst}. ` +
        `Of that, ${ownShare} was their own GPU work, and ${queuedShare} was spent queued behind others.`,
    );
  const times = { medianNs, p95Ns, p99Ns, worstNs: elapsed.max, totalNs: elapsed.total };
  return { ...figures, message: sentences.join(' '), elapsed: times };
}

/** The slowest of the selected runs, and unless only that was asked for, any other outliers among them. */
export function selectedFindings({ survey: { series, only, extent } }: ZoneSelection): SlowZoneFinding[] {
  const slowest = series && slowestOf(series.slowRuns);
  if (!slowest) return [];
  const others = only ? [] : outliersOf([series]).filter(({ slow }) => slow !== slowest);
  return findingsOf([{ slow: slowest, series }, ...others], extent);
}
