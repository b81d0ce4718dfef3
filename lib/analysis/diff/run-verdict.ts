// The verdict of a row: whether one of its runs takes longer than a run of the same shape did.

import { sum } from '../../util/sum';
import { compareSamples, noVerdict, type Verdict, verdictOf } from '../../stats/verdict';
import { amountOf, type InputRow, type ShapeRuns } from './input';
import type { Pair } from './pairing';
import { byShape } from './side';
import { compareSums, type Sum, type Test } from './sum-ratio';

type ShapeGroup = [shape: string, runs: ShapeRuns[]];

/** What `count` runs take, if they are mixed as the given ones are. */
function termsFor(count: number, all: ShapeRuns[]): Sum['terms'] {
  const scale = count / amountOf(all, 'program').count;
  return all.map((runs) => ({ runs, ns: scale * runs.program.ns }));
}

const sumOf = (terms: Sum['terms']): Sum => ({ ns: sum(terms.map(({ ns }) => ns)), terms });

const timedShapes = ({ shapes }: InputRow): ShapeRuns[] => shapes.filter(({ statistics }) => statistics);

/**
 * Where most of the time is in new shapes, the runs are compared as they are. Half as many runs of twice the size are
 * no change.
 */
function compareUnlike(sides: InputRow[][], test: Test): Verdict {
  const compare = (countOf: (shapes: ShapeRuns[]) => number): Verdict => {
    const [a, b] = sides.map((rows) =>
      rows.map(timedShapes).map((shapes) => sumOf(termsFor(countOf(shapes), shapes))),
    );
    return compareSums(a, b, test);
  };
  const [each, all] = [compare(() => 1), compare((shapes) => amountOf(shapes, 'program').count)];
  return each.verdict === all.verdict ? each : { ...each, verdict: 'unclear' };
}

/** The shape that has more than half of the time of all the `common` ones, in all inputs together. */
function mainShape(common: ShapeGroup[], inputs: Map<string, ShapeRuns[]>[]): ShapeGroup | undefined {
  const timesNs = common.map(([shape]) =>
    sum(inputs.map((shapes) => amountOf(shapes.get(shape)!, 'program').ns)),
  );
  const halfNs = sum(timesNs) / 2;
  return common.find((_, i) => timesNs[i] > halfNs);
}

export function compareRuns({ before, after }: Pair, thresholdPercent: number, tests: number): Verdict {
  const sides = [before.all, after.all];
  if (before.first.samples && after.first.samples && sides.flat().length === 2)
    return compareSamples(before.first.samples, after.first.samples, thresholdPercent, tests);
  if (sides.flat().some((row) => timedShapes(row).length === 0)) return noVerdict();

  const test = { thresholdPercent, tests, needsRepeats: true };
  const [befores, afters] = sides.map((rows) => rows.map((row) => byShape(timedShapes(row))));
  const all = [...befores, ...afters];
  const common = [...afters[0]].filter(([shape]) => all.every((shapes) => shapes.has(shape)));
  const commonNs = amountOf(
    common.flatMap(([, runs]) => runs),
    'program',
  ).ns;
  if (commonNs < amountOf(after.first.shapes, 'program').ns / 2) return compareUnlike(sides, test);
  // Every input is asked what the same runs would take: those of the first input of "after".
  const compareShapes = (chosen: ShapeGroup[], itsTest: Test): Verdict => {
    const sameRuns = (shapes: Map<string, ShapeRuns[]>): Sum =>
      sumOf(chosen.flatMap(([shape, runs]) => termsFor(amountOf(runs, 'program').count, shapes.get(shape)!)));
    return compareSums(befores.map(sameRuns), afters.map(sameRuns), itsTest);
  };
  const whole = compareShapes(common, test);
  if (whole.verdict !== 'unclear') return whole;
  // The noise of many small runs may hide a change in the one shape that has most of the time.
  const main = mainShape(common, all);
  if (!main) return whole;
  // It is a second look, so it must clear a higher bar. The shape is at least half of the row.
  const ofMain = compareShapes([main], { ...test, thresholdPercent: 2 * thresholdPercent, tests: 2 * tests });
  const agrees = ofMain.verdict === verdictOf([whole.ratio, whole.ratio], thresholdPercent);
  return agrees && ofMain.verdict !== 'same' ? ofMain : whole;
}
