import { clockWarnings, compareSamples, mismatch } from './compare';
import { median } from './estimate';
import type { DiffEntry, DiffInput } from './diff-input';
import type { Comparison } from './types';

export interface Figures {
  medianNs: number;
  count: number;
  /** Present only if a limit on the overhead left some untimed: how many the median is estimated from. */
  timed?: number;
}

export interface DiffRow extends Omit<Comparison, 'warnings'> {
  name: string;
  kind: string;
  before: Figures;
  after: Figures;
}

/** What `gpu-tracer diff --format json` prints. */
export interface Diff {
  /** The most serious verdict among the rows, in the order of VERDICT_ORDER. */
  verdict: Comparison['verdict'];
  thresholdPercent: number;
  rows: DiffRow[];
  /** `added` has the names that only the second input has, and `missing` those that only the first has. */
  added: (Figures & { name: string; kind: string })[];
  missing: (Figures & { name: string; kind: string })[];
  warnings: string[];
}

const VERDICT_ORDER = ['slower', 'faster', 'unclear', 'same'] as const;

const figuresOf = ({ samplesNs, count, untimed }: DiffEntry): Figures => ({
  medianNs: median(samplesNs),
  count,
  ...(untimed ? { timed: count - untimed } : {}),
});

function onlyIn(side: DiffInput, other: DiffInput): Diff['added'] {
  return [...side.entries]
    .filter(([key]) => !other.entries.has(key))
    .map(([, entry]) => ({ name: entry.name, kind: entry.kind, ...figuresOf(entry) }));
}

export function diffInputs(before: DiffInput, after: DiffInput, thresholdPercent: number): Diff {
  const pairs = [...before.entries].flatMap(([key, a]) => {
    const b = after.entries.get(key);
    return b ? [[a, b]] : [];
  });
  const rows = pairs.map(([a, b]) => ({
    name: a.name,
    kind: a.kind,
    before: figuresOf(a),
    after: figuresOf(b),
    ...compareSamples(a, b, thresholdPercent, pairs.length),
  }));
  const weight = (row: DiffRow): number =>
    row.after.medianNs * (row.kind === 'measurement' ? 0 : row.after.count);
  rows.sort(
    (a, b) => VERDICT_ORDER.indexOf(a.verdict) - VERDICT_ORDER.indexOf(b.verdict) || weight(b) - weight(a),
  );
  return {
    verdict: rows[0]?.verdict ?? 'unclear',
    thresholdPercent,
    rows,
    added: onlyIn(after, before),
    missing: onlyIn(before, after),
    warnings: [
      ...Object.keys(before.conditions).flatMap((what) =>
        mismatch(what, before.conditions[what], after.conditions[what]),
      ),
      ...pairs.flatMap(([a, b]) => clockWarnings(a, b).map((text) => `${a.name}: ${text}`)),
      ...(rows.length === 0 ? ['The two files have no name in common, so nothing was compared.'] : []),
      ...before.warnings.map((text) => `(before) ${text}`),
      ...after.warnings.map((text) => `(after) ${text}`),
    ],
  };
}
