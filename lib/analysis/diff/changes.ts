// Makes the rows of a diff.

import { MEASURE_NAMES } from '../../query/measures';
import { sum } from '../../util/sum';
import { median } from '../../stats/estimate';
import { explainPair } from './causes';
import { amountOf, type InputRow, type Scope } from './input';
import type { Pair } from './pairing';
import { compareRuns } from './run-verdict';
import type { Side, SideRow } from './side';
import type { Change, Figures } from './types';

export const REST = { name: '(outside these rows)', kind: 'rest' };

const times = (beforeNs: number, afterNs: number): Pick<Change, 'beforeNs' | 'afterNs' | 'changeNs'> => ({
  beforeNs,
  afterNs,
  changeNs: afterNs - beforeNs,
});

export function figuresOf({ all }: SideRow, scope: Scope): Figures {
  const typical = (valueOf: (row: InputRow) => number): number => median(all.map(valueOf));
  const measures = MEASURE_NAMES.filter((name) => all[0].sums?.[name] !== undefined);
  return {
    medianNs: typical(({ medianNs }) => medianNs),
    count: Math.round(typical(({ count }) => count)),
    ...(all.some(({ count, timed }) => timed < count) && { timed: Math.ceil(typical(({ timed }) => timed)) }),
    ...(scope === 'frame' && { countPerFrame: typical(({ shapes }) => amountOf(shapes, scope).count) }),
    ...Object.fromEntries(measures.map((name) => [name, typical(({ sums }) => sums![name]!)])),
  };
}

const isOutsideFrames = (rows: SideRow[], scope: Scope): boolean =>
  scope === 'frame' && rows.every((row) => row.amount().count === 0);

/** A row that has no run in a whole frame is shown with its times in all of the trace. */
function outsideFrames(change: Change): Change {
  return {
    ...change,
    inTotal: false,
    message: [change.message, 'outside the frames'].filter(Boolean).join('; '),
  };
}

/** `tests` is the number of pairs that are judged. */
export function changeOfPair(pair: Pair, scope: Scope, thresholdPercent: number, tests: number): Change {
  const { before, after, pairedBy } = pair;
  if (isOutsideFrames([before, after], scope)) {
    const whole = { before: before.inWholeProgram(), after: after.inWholeProgram(), pairedBy };
    return outsideFrames(changeOfPair(whole, 'program', thresholdPercent, tests));
  }
  const { name, kind } = after.first;
  const verdict = compareRuns(pair, thresholdPercent, tests);
  return {
    name,
    kind,
    ...(pairedBy && { formerName: before.first.name, pairedBy }),
    inTotal: [...before.all, ...after.all].every(({ inTotal }) => inTotal),
    before: figuresOf(before, scope),
    after: figuresOf(after, scope),
    ...times(before.amount().ns, after.amount().ns),
    ...verdict,
    ...explainPair(pair, verdict, thresholdPercent),
  };
}

/** A row that only one side has. */
export function loneChange(row: SideRow, cause: 'new' | 'missing', scope: Scope): Change {
  if (isOutsideFrames([row], scope)) return outsideFrames(loneChange(row.inWholeProgram(), cause, 'program'));
  const { name, kind, samples } = row.first;
  const [figures, { ns }] = [figuresOf(row, scope), row.amount()];
  return {
    name,
    kind,
    // A program does not get slower when a benchmark is added to its suite.
    inTotal: !samples && row.all.every(({ inTotal }) => inTotal),
    ...(cause === 'new' ? { after: figures, ...times(0, ns) } : { before: figures, ...times(ns, 0) }),
    cause,
    message: '',
  };
}

/** The row for the GPU time that is in none of `changes`, if there is any. */
export function restOf(changes: Change[], before: Side, after: Side): Change[] {
  const added = changes.filter(({ inTotal }) => inTotal);
  const beforeNs = before.totalNs - sum(added.map((change) => change.beforeNs));
  const afterNs = after.totalNs - sum(added.map((change) => change.afterNs));
  if (Math.abs(beforeNs) < 0.5 && Math.abs(afterNs) < 0.5) return [];
  return [{ ...REST, inTotal: true, ...times(beforeNs, afterNs), message: '' }];
}
