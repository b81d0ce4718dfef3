// Judges the ratio of two sums of times, such as two programs' GPU times. docs/guides/comparing.md gives the method.

import { sum } from '../../util/sum';
import { noVerdict, type Verdict, verdictOf } from '../../stats/verdict';
import { type Estimate, estimateQuotient, margin, mean } from '../../stats/estimate';
import type { Runs } from './input';

/** Runs that are too few to show their own error are taken to be right within this factor, on the logarithmic scale. */
const MAX_MARGIN = Math.LN2;
/** The most that is allowed for the difference between two executions of a program, if there is only one trace. */
const MAX_SCATTER = 0.1;
/** Of each so many inputs of a side, the highest and the lowest are set aside. */
const INPUTS_PER_TRIMMED = 8;
/** An interval reaches at least this share as far to one side of its ratio as to the other. */
const MIN_REACH = 0.25;

/** A sum of times in one input. */
export interface Sum {
  ns: number;
  /** The runs that it is made of. Any rest is taken to be exact. */
  terms: Runs[];
}

/** A verdict, with the two times of which it has the ratio. */
export type SumVerdict = Verdict & { beforeNs: number; afterNs: number };

export interface Test {
  thresholdPercent: number;
  /** How many comparisons must hold together with 95% confidence. */
  tests: number;
  /** MAX_MARGIN does not apply to a sum that mostly consists of such runs. */
  needsRepeats: boolean;
  /** Factors by which something else than the work may have moved the ratio down and up. */
  slack?: number[];
}

/** What a typical run is taken to be. The median ignores disturbances, and the mean notices a few long runs. */
type Centre = 'median' | 'mean';

/** Leaves out the inputs with the highest and the lowest values, which something may have disturbed. */
export function trimmed<T>(inputs: readonly T[], valueOf: (input: T) => number): T[] {
  const cut = Math.floor(inputs.length / INPUTS_PER_TRIMMED);
  return inputs.toSorted((a, b) => valueOf(a) - valueOf(b)).slice(cut, inputs.length - cut);
}

/** The part of a term that is left if all its runs are typical. */
function typicalNs({ count, ns, statistics, mayBeCompiling }: Runs, centre: Centre): number {
  if (mayBeCompiling) return 0;
  return statistics ? count * Math.exp(statistics[centre].log) : ns;
}

function typicalSumNs({ ns, terms }: Sum, centre: Centre): number {
  return Math.max(1, ns + sum(terms.map((term) => typicalNs(term, centre) - term.ns)));
}

/**
 * The margin of one input's sum, from its own runs. The terms' margins are added, and not their squares, because one
 * cause may slow them all.
 */
function marginWithin(one: Sum, centre: Centre, alpha: number, needsRepeats: boolean): number {
  const terms = one.terms.flatMap((term) => {
    const { statistics } = term;
    if (!statistics) return [];
    return [
      { term, own: margin(statistics[centre], alpha), scatter: Math.min(statistics.scatter, MAX_SCATTER) },
    ];
  });
  const vague = terms.filter(({ own }) => own > MAX_MARGIN);
  if (needsRepeats && sum(vague.map(({ term }) => term.ns)) > one.ns / 2)
    return vague.reduce((widest, { own }) => Math.max(widest, own), 0);
  const marginsNs = terms.map(
    ({ term, own, scatter }) => typicalNs(term, centre) * Math.hypot(Math.min(own, MAX_MARGIN), scatter),
  );
  return sum(marginsNs) / typicalSumNs(one, centre);
}

/** Yuen's trimmed mean of one value from each input, with its error. */
function estimateAcross(logs: number[]): Estimate {
  const kept = trimmed(logs, (log) => log);
  const winsorized = logs.map((log) => Math.min(Math.max(log, kept[0]), kept.at(-1)!));
  const centre = mean(winsorized);
  const squares = sum(winsorized.map((log) => (log - centre) ** 2));
  const degrees = kept.length - 1;
  return { log: mean(kept), error: Math.sqrt(squares / (kept.length * degrees)), degrees, timerError: 0 };
}

/** The logarithm of the ratio and its margin, from how much the inputs of each side differ. */
function ratioAcross(before: Sum[], after: Sum[], centre: Centre, alpha: number): [number, number] {
  const [a, b] = [before, after].map((side) =>
    estimateAcross(side.map((one) => Math.log(centre === 'mean' ? one.ns : typicalSumNs(one, centre)))),
  );
  if (before.length > 1 && after.length > 1) return [b.log - a.log, margin(estimateQuotient(a, b), alpha)];
  // The single input is taken to vary as much as one of the other side's.
  const several = before.length > 1 ? a : b;
  return [b.log - a.log, margin(several, alpha) * Math.sqrt(several.degrees + 2)];
}

function ratioWithin(before: Sum, after: Sum, centre: Centre, alpha: number, test: Test): [number, number] {
  const margins = [before, after].map((one) => marginWithin(one, centre, alpha, test.needsRepeats));
  return [Math.log(typicalSumNs(after, centre) / typicalSumNs(before, centre)), Math.hypot(...margins)];
}

/**
 * Typical runs alone never decide: the interval also holds the ratio of the times that really passed. That ratio is
 * no more certain for lying far from the typical one, so the interval goes on beyond it.
 */
function intervalAround(
  ratio: number,
  [log, half]: [number, number],
  [down, up]: number[] = [1, 1],
): Verdict['interval'] {
  const below = Math.max(1, ratio / Math.exp(log - half)) / down;
  const above = Math.max(1, Math.exp(log + half) / ratio) * up;
  return [ratio / Math.max(below, above ** MIN_REACH), ratio * Math.max(above, below ** MIN_REACH)];
}

/** Each side has one sum for each of its inputs. */
export function compareSums(before: Sum[], after: Sum[], test: Test): SumVerdict {
  const [beforeNs, afterNs] = [before, after].map((side) =>
    mean(trimmed(side, ({ ns }) => ns).map(({ ns }) => ns)),
  );
  const ratio = afterNs / beforeNs;
  if (![...before, ...after].every(({ ns }) => ns > 0))
    return { beforeNs, afterNs, ...noVerdict(beforeNs > 0 ? ratio : 1) };
  // Each of the two centres gets half of the allowed chance of error.
  const alpha = 0.05 / test.tests / 2;
  const verdicts = (['median', 'mean'] as const).map((centre): SumVerdict => {
    const typical =
      before.length + after.length > 2
        ? ratioAcross(before, after, centre, alpha)
        : ratioWithin(before[0], after[0], centre, alpha, test);
    const interval = intervalAround(ratio, typical, test.slack);
    return { beforeNs, afterNs, verdict: verdictOf(interval, test.thresholdPercent), ratio, interval };
  });
  const width = ({ interval: [low, high] }: Verdict): number => high / low;
  if (width(verdicts[1]) < width(verdicts[0])) verdicts.reverse();
  return verdicts.find(({ verdict }) => verdict !== 'unclear') ?? verdicts[0];
}
