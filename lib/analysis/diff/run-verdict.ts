// The verdict of a row: whether one of its runs takes longer than a run of the same shape did.

import { sum } from '../../util/sum';
import { noVerdict, type Verdict, verdictOf } from '../../stats/verdict';
import { amountOf, byShape, type Runs } from './input';
import { compareSums, type Sum, type SumVerdict, type Test } from './sum-ratio';
import type { Change } from './types';

type RunVerdict = Verdict & Pick<Change, 'eachRun'>;

/** What `count` runs take, if they are mixed as the given ones are. */
function scaledTo(count: number, all: Runs[]): Runs[] {
  const scale = count / amountOf(all).count;
  return all.map((runs) => ({ ...runs, count: scale * runs.count, ns: scale * runs.ns }));
}

const sumOf = (terms: Runs[]): Sum => ({ ns: amountOf(terms).ns, terms });

/** The verdict's times are those of `count` runs. */
function ofOneRun({ beforeNs, afterNs, ...verdict }: SumVerdict, count: number, shape?: string): RunVerdict {
  return { ...verdict, eachRun: { beforeNs: beforeNs / count, afterNs: afterNs / count, shape } };
}

/**
 * Where most of the time is in new shapes, the runs are compared as they are. Half as many runs of twice the size are
 * no change.
 */
function compareUnlike(befores: Runs[][], afters: Runs[][], test: Test): RunVerdict {
  const meanRun = (runs: Runs[]): Sum => sumOf(scaledTo(1, runs));
  const each = ofOneRun(compareSums(befores.map(meanRun), afters.map(meanRun), test), 1);
  const all = compareSums(befores.map(sumOf), afters.map(sumOf), test);
  return each.verdict === all.verdict ? each : { ...each, verdict: 'unclear' };
}

/** Each side has the row's runs in each of its inputs. */
export function compareRuns(sides: Runs[][][], test: Test): RunVerdict {
  const timed = sides.map((side) => side.map((all) => all.filter(({ statistics }) => statistics)));
  if (timed.flat().some(({ length }) => length === 0)) return noVerdict();

  const [befores, afters] = timed.map((side) => side.map(byShape));
  const all = [...befores, ...afters];
  // Every input is asked what the same runs would take: those of the first input of "after".
  const asked = (shapes: string[]): Runs[] => shapes.flatMap((shape) => afters[0].get(shape)!);
  const compareShapes = (shapes: string[], itsTest: Test): SumVerdict => {
    const sameRuns = (input: Map<string, Runs[]>): Sum =>
      sumOf(shapes.flatMap((shape) => scaledTo(amountOf(asked([shape])).count, input.get(shape)!)));
    return compareSums(befores.map(sameRuns), afters.map(sameRuns), itsTest);
  };
  const common = [...afters[0].keys()].filter((shape) => all.every((input) => input.has(shape)));
  const { count, ns } = amountOf(asked(common));
  if (ns < amountOf(sides[1][0]).ns / 2) return compareUnlike(timed[0], timed[1], test);
  const whole = ofOneRun(compareShapes(common, test), count);
  if (whole.verdict !== 'unclear') return whole;

  // The noise of many small runs may hide a change in the one shape that has most of the time.
  const timesNs = common.map((shape) => amountOf(all.flatMap((input) => input.get(shape)!)).ns);
  const halfNs = sum(timesNs) / 2;
  const main = common.find((_, i) => timesNs[i] > halfNs);
  if (main === undefined) return whole;
  const { thresholdPercent, tests } = test;
  // A second look must clear a higher bar. The shape is at least half of the row.
  const ofMain = compareShapes([main], { ...test, thresholdPercent: 2 * thresholdPercent, tests: 2 * tests });
  const agrees = ofMain.verdict === verdictOf([whole.ratio, whole.ratio], thresholdPercent);
  return agrees && ofMain.verdict !== 'same' ? ofOneRun(ofMain, amountOf(asked([main])).count, main) : whole;
}
