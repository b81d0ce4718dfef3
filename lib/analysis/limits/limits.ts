// From the evidence about a kernel to its limits and its hot lines.

import type { GpuMetrics } from '../../query/gpu-metrics/row-sums';
import { sum } from '../../util/sum';
import type { LineProfile, Profile } from '../../wgsl/profile';
import { limitFromMetrics } from './from-metrics';
import { distinctBytesOf, flopsPerByteOf, rooflineOf } from './roofline';
import { arithmetic } from './rules/arithmetic';
import { bandwidth, bytesOfLine } from './rules/bandwidth';
import { boundsChecks } from './rules/bounds-checks';
import { contention } from './rules/contention';
import { divergence } from './rules/divergence';
import { scatteredAccess } from './rules/scattered-access';
import { tooLittleWork } from './rules/too-little-work';
import { sharesOf } from './shares';
import { fetchedBytesOf } from './suspects';
import type { Evidence, Explanation, Limit } from './types';
import type { LimitType } from './words';

/** Where only counts are known, this is also the order of the limits: each makes those after it look worse. */
const RULES = [tooLittleWork, contention, divergence, scatteredAccess, arithmetic, bandwidth, boundsChecks];

export type Diagnosis = Pick<
  Explanation,
  'counts' | 'distinctBytes' | 'flopsPerByte' | 'roofline' | 'limits' | 'experiments' | 'shareOf' | 'lines'
>;

export const NO_DIAGNOSIS: Diagnosis = {
  counts: null,
  distinctBytes: null,
  flopsPerByte: null,
  roofline: null,
  limits: [],
  experiments: {},
  shareOf: 'operations',
  lines: [],
};

/** The lines are weighed by what the first limit is about. */
function weightFor(
  type: LimitType | undefined,
  { accesses }: Profile,
): [name: string, weigh: (line: LineProfile) => number] {
  if (type === 'bandwidth') return ['bytes', bytesOfLine];
  if (type === 'contention') return ['atomics', (line) => line.atomics];
  if (type === 'divergence')
    return ['operations with idle lanes', (line) => line.operations + line.idleOperations];
  if (type !== 'scatteredAccess') return ['operations', (line) => line.operations];
  const fetched = new Map<number, number>();
  for (const access of accesses)
    if (access.space === 'storage')
      fetched.set(access.line, (fetched.get(access.line) ?? 0) + fetchedBytesOf(access));
  return ['bytes moved', ({ line }) => fetched.get(line) ?? 0];
}

/** For a kernel of which counts and experiments show no limit. */
export function limitsByMetrics(metrics: GpuMetrics | undefined): Limit[] {
  const { type, evidence, remedy } = (metrics && limitFromMetrics(metrics, 'dispatch')) ?? {};
  return type
    ? [{ type, basis: 'metrics', share: null, evidence: `It ${evidence}.`, lines: [], remedy: remedy! }]
    : [];
}

export function diagnose(evidence: Evidence, wgsl: string): Diagnosis {
  const { profile, measured } = evidence;
  const roofline = rooflineOf(evidence);
  const facts = { ...evidence, onGpu: roofline && { roofline, shares: sharesOf(evidence, roofline) } };
  const limits = RULES.flatMap((rule) => rule(facts) ?? []).sort((a, b) => (b.share ?? 0) - (a.share ?? 0));
  const [shareOf, weigh] = weightFor(limits.at(0)?.type, profile);
  const [total, sources] = [sum(profile.lines.map(weigh)) || 1, wgsl.split(/\r?\n/)];
  return {
    counts: profile.counts,
    distinctBytes: distinctBytesOf(evidence),
    flopsPerByte: flopsPerByteOf(evidence),
    roofline: roofline ?? null,
    limits,
    experiments: measured?.experiments ?? {},
    shareOf,
    lines: profile.lines.map((line) => ({
      ...line,
      share: weigh(line) / total,
      source: sources[line.line - 1],
    })),
  };
}
