// Puts together all that a trace says of one kernel.

import type { AttributeValue } from '../format/attributes';
import { DESCRIPTION_PREFIX, KernelAttribute, STATISTIC_PREFIX } from '../model/kernel-attributes';
import type { SourceLocation } from '../model/types';
import type { Stack } from '../model/stacks';
import { kindOf } from '../query/groups';
import type { TotalFigures } from '../query/totals';
import { type MeasuredRow, withLimit } from './gpu-metrics';
import type { KernelRuns, NamedKernel } from './kernel-runs';

/** The optional members are as in ZoneSummary. */
export type Total = Omit<TotalFigures, 'selfNs' | 'timestampNs'>;

function totalOf({ count, totalNs, netNs, timed, intervalNs, roundingNs }: TotalFigures): Total {
  return { count, totalNs, netNs, timed, intervalNs, roundingNs };
}

export interface ShapeSummary extends Total, MeasuredRow {
  /** The workgroup counts, as in "64x2x1". For runs that have none, it is their kind. */
  shape: string;
  medianNs: number;
  p95Ns: number;
}

export interface StackSummary extends Total {
  /** The innermost frame of the program's own code. */
  caller: SourceLocation | null;
  frames: readonly SourceLocation[];
}

export interface Statistic {
  name: string;
  value: number;
  description: string;
}

/** What `gpu-tracer kernel --format json` prints. What the trace does not say is null, or an empty list. */
export interface KernelReport extends Total, MeasuredRow {
  /** The name of its row in `report --by kernel`. */
  name: string;
  /** The names under which it ran. */
  names: string[];
  identity: string | null;
  entryPoint: string | null;
  workgroupSize: number[] | null;
  /** How long the driver took to create it the first time. */
  compileNs: number | null;
  /** How often it was compiled, and how long all of that took. Present only if that was more than once. */
  compilations?: { count: number; totalNs: number };
  /** This list and the next two have the largest total first. */
  shapes: ShapeSummary[];
  zones: (Total & { name: string })[];
  stacks: StackSummary[];
  statistics: Statistic[];
  wgsl: string | null;
  /** Present in place of that for a program of WebGL's. */
  glsl?: string;
  spirvBytes: number | null;
  /** Sentences that say what the trace lacks, and how to get it. */
  notes: string[];
  dropped: number;
  warnings: string[];
}

/** The attributes of a kernel. Where several processes give the same one, the first counts. */
function attributesOf({ nameInfos }: KernelRuns): Map<string, AttributeValue> {
  const merged = new Map<string, AttributeValue>();
  for (const kernel of new Set([...nameInfos].map((name) => name.kernel))) {
    for (const [name, value] of kernel?.attributes ?? []) if (!merged.has(name)) merged.set(name, value);
  }
  return merged;
}

function asNumber(value: AttributeValue | undefined): number | null {
  return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : null;
}

function asText(value: AttributeValue | undefined): string | null {
  return typeof value === 'object' ? Buffer.from(value).toString() : typeof value === 'string' ? value : null;
}

/** The kernel's code in one language, if the trace has it. */
export function shaderOf(runs: KernelRuns, language: 'spirv' | 'wgsl' | 'glsl'): Buffer | undefined {
  const code = attributesOf(runs).get(KernelAttribute[language]);
  return typeof code === 'string' || typeof code === 'object' ? Buffer.from(code) : undefined;
}

function statisticsOf(attributes: Map<string, AttributeValue>): Statistic[] {
  return [...attributes].flatMap(([key, given]) => {
    const value = asNumber(given);
    if (!key.startsWith(STATISTIC_PREFIX) || value === null) return [];
    const name = key.slice(STATISTIC_PREFIX.length);
    return { name, value, description: asText(attributes.get(DESCRIPTION_PREFIX + name)) ?? '' };
  });
}

function largestFirst<T extends Total>(totals: T[]): T[] {
  return totals.sort((a, b) => b.totalNs - a.totalNs);
}

export function sumOfTotals(a: Total | undefined, b: Total): Total {
  if (!a) return b;
  const sum = (valueOf: (total: Total) => number): number => valueOf(a) + valueOf(b);
  const bound = (end: 0 | 1): number => sum(({ totalNs, intervalNs }) => intervalNs?.[end] ?? totalNs);
  return {
    count: a.count + b.count,
    totalNs: a.totalNs + b.totalNs,
    ...(a.netNs !== undefined && b.netNs !== undefined && { netNs: a.netNs + b.netNs }),
    ...((a.timed ?? b.timed) !== undefined && { timed: sum(({ count, timed = count }) => timed) }),
    ...((a.intervalNs ?? b.intervalNs) && { intervalNs: [bound(0), bound(1)] }),
    roundingNs: a.roundingNs ?? b.roundingNs,
  };
}

/** Each process has its own stacks, so those with the same frames are merged here. */
function stacksOf({ stacks }: KernelRuns): StackSummary[] {
  const merged = new Map<string, StackSummary>();
  for (const { values, contents } of stacks.all) {
    const { caller = null, frames } = values[0] as Stack;
    const key = JSON.stringify(frames);
    merged.set(key, { ...sumOfTotals(merged.get(key), totalOf(contents.totals())), caller, frames });
  }
  return largestFirst([...merged.values()]);
}

function notesOn({
  identity,
  stacks,
  statistics,
  wgsl,
  glsl,
  spirvBytes,
}: Omit<KernelReport, 'notes'>): string[] {
  const notes = [];
  if (stacks.length === 0)
    notes.push('To see the lines that launched it, record the trace with "gpu-tracer run --stacks".');
  if (identity === null) {
    notes.push(
      'The trace identifies no kernel for this work, so it has no statistics and no code. That is so for copies, ' +
        'for passes with a label or with several pipelines, and in traces of earlier releases.',
    );
    return notes;
  }
  if (statistics.length === 0) notes.push('The driver reports no statistics for it, such as registers.');
  if (wgsl === null && glsl === undefined && spirvBytes === null)
    notes.push('To see its code, record the trace with "gpu-tracer run --shaders".');
  return notes;
}

export function kernelReport(
  { rowName, runs, metrics }: NamedKernel,
  missing: Pick<KernelReport, 'dropped' | 'warnings'>,
): KernelReport {
  const attributes = attributesOf(runs);
  const size = asText(attributes.get(KernelAttribute.workgroupSize));
  const [firstShape] = runs.shapes.all;
  const report = {
    name: rowName,
    names: [...runs.names].sort(),
    identity: runs.identity ?? null,
    entryPoint: runs.entryPoint ?? null,
    workgroupSize: size && /^\d+,\d+,\d+$/.test(size) ? size.split(',').map(Number) : null,
    compileNs: asNumber(attributes.get(KernelAttribute.compileNs)),
    ...(runs.compilations.count > 1 && { compilations: runs.compilations }),
    ...totalOf(runs.all.totals()),
    ...(firstShape && withLimit(metrics.of(runs), kindOf(firstShape))),
    shapes: largestFirst(
      runs.shapes.all.map((group) => {
        const summary = group.contents.summary('', '');
        return {
          shape: group.values[0] as string,
          ...totalOf(summary),
          medianNs: summary.medianNs,
          p95Ns: summary.p95Ns,
          ...withLimit(metrics.of(group.contents), kindOf(group)),
        };
      }),
    ),
    zones: largestFirst(
      runs.zones.all.map(({ values: [name], contents }) => ({
        name: name as string,
        ...totalOf(contents.totals()),
      })),
    ),
    stacks: stacksOf(runs),
    statistics: statisticsOf(attributes),
    wgsl: shaderOf(runs, 'wgsl')?.toString() ?? null,
    glsl: shaderOf(runs, 'glsl')?.toString(),
    spirvBytes: shaderOf(runs, 'spirv')?.length ?? null,
    ...missing,
  };
  return { ...report, notes: attributes.has(KernelAttribute.onlyMachineCode) ? [] : notesOn(report) };
}
