// Names a kernel's limit from a GPU's counters alone. docs/guides/gpu-metrics.md has the rules as a table.

import type { GpuMetrics, MetricShares } from '../../query/gpu-metrics/row-sums';
import { formatFactor, formatPercent, formatRate } from '../../util/text';
import {
  fewerBytes,
  fewerReads,
  LESS_ARITHMETIC,
  type LimitType,
  MORE_WORKGROUPS,
  NEAR_PEAK,
  NEIGHBOURING_ADDRESSES,
  SAME_PATHS,
} from './words';

/** What holds a kernel back, by the counters. */
export interface MeasuredLimit {
  /** Null if the kernel fills the GPU and yet keeps no part of it busy, or if the counters leave its limit open. */
  type: LimitType | null;
  /** What follows the kernel's name in a sentence: what it does, and what is left to gain. */
  evidence: string;
  remedy: string;
  /** How many times as much it would get done if what limits it were used in full. Null if the counters do not say. */
  headroom: number | null;
}

type Unit = keyof MetricShares;

const OF_MEMORY: readonly Unit[] = ['memory', 'l2', 'l1'];
const UNIT_NAMES = {
  memory: 'the memory',
  l2: 'the L2 cache',
  l1: 'the L1 cache',
  issue: 'the issue rate',
  tensorCores: 'the tensor cores',
  specialFunctions: 'special functions',
};
const UNITS = Object.keys(UNIT_NAMES) as (keyof typeof UNIT_NAMES)[];

/** The busiest unit is the limit from this share of its peak on. */
const BUSY = 0.35;
/** Scattered accesses keep the memory waiting, so they are the limit at a lower share. */
const [BUSY_IF_SCATTERED, MANY_REQUESTS, SPARSE_REQUESTS] = [0.25, 0.15, 0.45];
/** Divergence is the limit if so many instructions are issued, with fewer of the lanes than this. */
const [MANY_INSTRUCTIONS, FEW_LANES] = [0.5, 0.5];
/** A GPU counts as empty with fewer of its multiprocessors active, and as thinly filled with these. */
const [EMPTY, THIN] = [0.5, { multiprocessors: 0.8, occupancy: 0.25 }];
/** A pass spends its time in units that are not sampled, unless it takes this much of the memory's bandwidth. */
const BUSY_IN_PASS = 0.7;
/** A share whose interval is wider is given as that interval. */
const WIDE = 0.1;
/** A metric is stored in parts of this size. */
const LEAST_SHARE = 1e-4;

const MORE_WARPS =
  'Let more warps run at once: start more workgroups, or give each fewer registers and less workgroup memory.';
const WAITS =
  'Look for what makes invocations wait: atomics on one word, barriers, or reads that depend on each other.';
const REPLAY = 'Profile it by itself: with `explain` if it is WGSL, or with Nsight Compute if it is CUDA.';

interface Load {
  share: number;
  percent: string;
}

class Figures {
  constructor(readonly metrics: GpuMetrics) {}

  /** A counter that is missing shows nothing busy. */
  of(unit: Unit): number {
    return this.metrics.shares[unit] ?? 0;
  }

  isBelow(unit: Unit, share: number): boolean {
    return (this.metrics.shares[unit] ?? 1) < share;
  }

  busiest(): Unit {
    return UNITS.reduce((most, unit) => (this.of(unit) > this.of(most) ? unit : most));
  }

  /** No limit, if a unit of which only a range is known may be busier than this, or one of `needed` is not counted. */
  leftOpen(share: number, needed: readonly Unit[]): MeasuredLimit | undefined {
    const { shares, intervals } = this.metrics;
    const mostOf = (unit: Unit): number => intervals[unit]?.[1] ?? Number(needed.includes(unit));
    const hidden = UNITS.find((unit) => !(unit in shares) && mostOf(unit) > Math.max(share, BUSY));
    if (!hidden) return undefined;
    const why = intervals[hidden] ? 'whose figure is too unsure' : 'which this GPU does not count';
    const evidence = `may be held back by ${UNIT_NAMES[hidden]}, ${why}`;
    return { type: null, evidence, remedy: REPLAY, headroom: null };
  }

  marked(text: string): string {
    return this.metrics.estimated ? `~${text}` : text;
  }

  percent(share: number): string {
    return this.marked(formatPercent(share));
  }

  /** The share of a unit that a verdict can rely on, and the words for how busy it is. */
  loadOf(unit: Unit): Load {
    const share = this.of(unit);
    const [low, high] = this.metrics.intervals[unit] ?? [share, share];
    return high - low > WIDE
      ? { share: low, percent: `${formatPercent(low)} to ${formatPercent(high)}` }
      : { share, percent: this.percent(share) };
  }
}

function atUnit(type: LimitType, what: string, share: number, less: string, remedy: string): MeasuredLimit {
  const outlook =
    share >= NEAR_PEAK ? `only ${less} will help` : `up to ${formatFactor(1 / share)} times as fast`;
  return { type, evidence: `${what}: ${outlook}`, remedy, headroom: 1 / share };
}

function bandwidth(figures: Figures, unit: Unit): MeasuredLimit {
  const { share, percent } = figures.loadOf(unit);
  if (unit !== 'memory') {
    const what = `uses ${percent} of the peak of the ${unit.toUpperCase()} cache`;
    return atUnit('bandwidth', what, share, 'fewer reads', fewerReads(false));
  }
  const isMost = (part: Unit): boolean => figures.of(part) >= 0.9 * figures.of(unit);
  const verb = isMost('memoryRead') ? 'reads' : isMost('memoryWrite') ? 'writes' : 'moves';
  const rate = figures.marked(formatRate(figures.metrics.gbPerSecond!, 'B'));
  return atUnit(
    'bandwidth',
    `${verb} ${rate}, ${percent} of the peak`,
    share,
    'fewer bytes',
    fewerBytes(share),
  );
}

function arithmetic(figures: Figures, unit: Unit): MeasuredLimit {
  const { share, percent } = figures.loadOf(unit);
  if (unit === 'tensorCores') {
    const remedy = 'Multiply smaller matrices, or fewer, or in a narrower type.';
    return atUnit('arithmetic', `keeps the tensor cores ${percent} busy`, share, 'less work', remedy);
  }
  const what = unit === 'issue' ? 'issues instructions' : 'computes roots, sines and the like';
  return atUnit('arithmetic', `${what} at ${percent} of the peak`, share, 'fewer', LESS_ARITHMETIC);
}

function tooLittleWork(figures: Figures, busiest: Unit): MeasuredLimit {
  const isSpread = !figures.isBelow('multiprocessors', THIN.multiprocessors);
  const what = isSpread
    ? `has ${figures.percent(figures.of('occupancy'))} of the warps that fit`
    : `uses ${figures.percent(figures.of('multiprocessors'))} of the multiprocessors`;
  // It is often a very small share, so the end of its range that claims least is taken.
  const { occupancy, multiprocessors, [busiest]: ofBusiest } = figures.metrics.intervals;
  const used = Math.max((occupancy ?? multiprocessors)![1], ofBusiest?.[1] ?? 0, LEAST_SHARE);
  const headroom = Number((1 / used).toPrecision(2));
  return {
    type: 'tooLittleWork',
    evidence: `${what}: there is room for ${formatFactor(headroom)} times the work`,
    remedy: isSpread ? MORE_WARPS : MORE_WORKGROUPS,
    headroom,
  };
}

function scatteredAccess(figures: Figures, busiest: Unit): MeasuredLimit | undefined {
  const filled = figures.of('l2Sectors') / figures.of('l2Requests');
  if (figures.of(busiest) < BUSY_IF_SCATTERED || figures.of('l2Requests') < MANY_REQUESTS) return undefined;
  if (!(filled > 0 && filled < SPARSE_REQUESTS)) return undefined;
  return {
    type: 'scatteredAccess',
    evidence: `takes ${figures.percent(filled)} of each cache line: room for ${formatFactor(1 / filled)} times as much`,
    remedy: NEIGHBOURING_ADDRESSES,
    headroom: 1 / filled,
  };
}

function divergence(figures: Figures): MeasuredLimit | undefined {
  const lanes = figures.of('threadIssue') / figures.of('issue');
  if (figures.of('issue') < MANY_INSTRUCTIONS || !(lanes > 0 && lanes < FEW_LANES)) return undefined;
  const headroom = 1 / Math.max(figures.of('threadIssue'), figures.of('memory'));
  return {
    type: 'divergence',
    evidence: `works with ${figures.percent(lanes)} of its lanes: up to ${formatFactor(headroom)} times as fast with all`,
    remedy: SAME_PATHS,
    headroom,
  };
}

function limitOfDispatch(figures: Figures): MeasuredLimit {
  const busiest = figures.busiest();
  const [share, isOfMemory] = [figures.of(busiest), OF_MEMORY.includes(busiest)];
  if (figures.isBelow('multiprocessors', EMPTY) && share < EMPTY) return tooLittleWork(figures, busiest);
  const open = share < NEAR_PEAK && figures.leftOpen(share, ['memory', 'issue']);
  if (open) return open;
  const cause = isOfMemory ? scatteredAccess(figures, busiest) : divergence(figures);
  if (cause) return cause;
  if (share >= BUSY) return (isOfMemory ? bandwidth : arithmetic)(figures, busiest);
  // What follows rests on no unit being busy.
  const uncounted = figures.leftOpen(share, UNITS);
  if (uncounted) return uncounted;
  if (
    figures.isBelow('multiprocessors', THIN.multiprocessors) ||
    figures.isBelow('occupancy', THIN.occupancy)
  )
    return tooLittleWork(figures, busiest);
  return {
    type: null,
    evidence: `fills the GPU, but mostly waits: no unit is above ${figures.percent(share)} of its peak`,
    remedy: WAITS,
    headroom: null,
  };
}

/** `kind` is that of the row. Only a dispatch does all its work in the units that are sampled. */
export function limitFromMetrics(metrics: GpuMetrics, kind: string): MeasuredLimit | undefined {
  const figures = new Figures(metrics);
  const limit =
    kind === 'dispatch'
      ? limitOfDispatch(figures)
      : kind === 'renderPass' && figures.of('memory') >= BUSY_IN_PASS
        ? bandwidth(figures, 'memory')
        : undefined;
  return limit && { ...limit, headroom: limit.headroom && Number(limit.headroom.toPrecision(3)) };
}
