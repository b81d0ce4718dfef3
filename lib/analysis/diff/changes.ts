// Makes the rows of a diff.

import { MEASURE_NAMES } from '../../query/measures';
import { sum } from '../../util/sum';
import { formatCount } from '../../util/text';
import { median } from '../../stats/estimate';
import { compareSamples } from '../../stats/verdict';
import { explainPair } from './causes';
import { changedMetrics, typicalMetrics } from './gpu-metrics';
import { amountOf, type Basis, byShape, type InputRow, type Runs, runsPer } from './input';
import type { Pair } from './pairing';
import { compareRuns } from './run-verdict';
import type { Side, SideRow } from './side';
import type { Test } from './sum-ratio';
import type { Change, Figures } from './types';

export const REST = { name: '(outside these rows)', kind: 'rest' };

const times = (beforeNs: number, afterNs: number): Pick<Change, 'beforeNs' | 'afterNs' | 'changeNs'> => ({
  beforeNs,
  afterNs,
  changeNs: afterNs - beforeNs,
});

export function figuresOf({ all }: SideRow, per: Basis): Figures {
  const typical = (valueOf: (row: InputRow) => number): number => median(all.map(valueOf));
  const measures = MEASURE_NAMES.filter((name) => all[0].sums?.[name] !== undefined);
  return {
    medianNs: typical(({ medianNs }) => medianNs),
    count: Math.round(typical(({ count }) => count)),
    ...(all.some(({ count, timed }) => timed < count) && { timed: Math.ceil(typical(({ timed }) => timed)) }),
    ...(per === 'frame' && { countPerFrame: typical(({ shapes }) => amountOf(runsPer(per, shapes)).count) }),
    ...Object.fromEntries(measures.map((name) => [name, typical(({ sums }) => sums![name]!)])),
    ...typicalMetrics(all),
  };
}

type RunsOf = (row: InputRow) => Runs[];

/** Where workgroups differ in size, their number does not say how much a dispatch does, but that of its invocations does. */
function runsReader(rows: InputRow[], per: Basis): RunsOf {
  const dispatches = rows.flatMap(({ shapes }) => shapes).filter(({ unit }) => unit === 'workgroups');
  const sizes = new Set(dispatches.map(({ workgroupSize }) => workgroupSize));
  const comparable = (runs: Runs): Runs => {
    if (sizes.size < 2 || sizes.has(undefined) || runs.unit !== 'workgroups') return runs;
    const size = runs.size * runs.workgroupSize!;
    return { ...runs, shape: `${formatCount(size)} invocations`, size, unit: 'invocations' };
  };
  return ({ shapes }) => runsPer(per, shapes).map(comparable);
}

/** The runs of a mean input, with one entry for each shape. */
function meanRuns({ kept, keptInputs }: SideRow, runsOf: RunsOf): Runs[] {
  return [...byShape(kept.flatMap(runsOf)).values()].map((alike) => {
    const { count, ns } = amountOf(alike);
    return { ...alike[0], count: count / keptInputs, ns: ns / keptInputs };
  });
}

function judge({ before, after }: Pair, runsOf: RunsOf, test: Test): Partial<Change> {
  const [a, b] = [before.first, after.first];
  if (!a.samples || !b.samples || before.all.length + after.all.length > 2)
    return compareRuns([before.all.map(runsOf), after.all.map(runsOf)], test);
  const eachRun = { beforeNs: a.medianNs, afterNs: b.medianNs };
  return { ...compareSamples(a.samples, b.samples, test.thresholdPercent, test.tests), eachRun };
}

/** Makes the row of a pair, or of work that only one side has. */
export function changeOf(pair: Partial<Pair>, per: Basis, test: Test): Change {
  const { before, after, pairedBy } = pair;
  const rows = [before, after].flatMap((row) => row?.all ?? []);
  const runsOf = runsReader(rows, per);
  const [runsBefore, runsAfter] = [before, after].map((row) => (row ? meanRuns(row, runsOf) : []));
  // A row that has no run in a whole frame is shown with its times in all of the trace.
  if (per === 'frame' && runsBefore.length + runsAfter.length === 0) {
    const whole = changeOf(pair, 'program', test);
    const message = [whole.message, 'outside the frames'].filter(Boolean).join('; ');
    return { ...whole, inTotal: false, message };
  }
  const { name, kind, samples } = (after ?? before)!.first;
  const change = {
    name,
    kind,
    ...(pairedBy && { formerName: before!.first.name, pairedBy }),
    inTotal: rows.every(({ inTotal }) => inTotal),
    ...(before && { before: figuresOf(before, per) }),
    ...(after && { after: figuresOf(after, per) }),
    ...times(amountOf(runsBefore).ns, amountOf(runsAfter).ns),
  };
  // A program does not get slower when a benchmark is added to its suite.
  if (!before || !after)
    return { ...change, inTotal: change.inTotal && !samples, cause: after ? 'new' : 'missing', message: '' };
  const judged = judge({ before, after }, runsOf, test);
  // What was moved out of a loop has only its first run left, which is cold.
  if (
    judged.verdict === 'slower' &&
    !samples &&
    after.first.count === 1 &&
    before.first.count > 1 &&
    change.changeNs < 0
  )
    judged.verdict = 'unclear';
  const [a, b] = [change.before!.gpuMetrics, change.after!.gpuMetrics];
  return {
    ...change,
    ...(a && b && { changedMetrics: changedMetrics(a, b) }),
    ...judged,
    ...explainPair(runsBefore, runsAfter, judged.verdict, test.thresholdPercent),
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
