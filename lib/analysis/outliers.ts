// Decides which runs of zones are slow enough, by their own doing, to be told of unasked.

import { Kind } from '../format/records';
import { isMoreWork } from '../query/contents/typical';
import { MIN_RUNS, type Series, type SlowRun } from '../query/zone-runs/series';
import { ownDoingNs } from '../query/zone-runs/slowest';
import type { Distribution } from '../stats/distribution';

const MAX_OUTLIERS = 3;
/** An outlier takes this many times the median, and this many times what nine runs in ten stay under. */
const [TIMES_MEDIAN, TIMES_P90] = [5, 3];
/** A zone that was given more work need only take this many times that on the GPU. */
const TIMES_P90_WITH_MORE_WORK = 1.5;
/** Any other must have lost this much. Every program has shorter pauses. */
const MIN_EXCESS_NS = 5e6;

export interface Outlier {
  readonly slow: SlowRun;
  readonly series: Series;
}

interface Judged extends Outlier {
  readonly excessNs: number;
  readonly hasMoreWork: boolean;
}

function excessOf(ns: number, times: Distribution): number {
  const medianNs = times.quantile(0.5);
  return ns >= TIMES_MEDIAN * medianNs && ns >= TIMES_P90 * times.quantile(0.9) ? ns - medianNs : 0;
}

function judge(slow: SlowRun, series: Series, all: readonly SlowRun[]): Judged[] {
  const { ownNs, contents, run } = slow;
  const hasMoreWork =
    contents !== undefined &&
    ownNs >= TIMES_P90_WITH_MORE_WORK * series.own.quantile(0.9) &&
    series.typical.extrasOf(contents, ownNs).some(isMoreWork);
  const excessNs = Math.max(excessOf(ownNs, series.own), excessOf(ownDoingNs(slow, all), series.apart));
  // A program's submissions are expected to differ, and its zones of one name to be alike.
  const isOutlier = excessNs >= MIN_EXCESS_NS || (hasMoreWork && run.kind === Kind.Zone);
  return isOutlier
    ? [{ slow, series, excessNs: excessNs || ownNs - series.own.quantile(0.5), hasMoreWork }]
    : [];
}

const isSameEvent = ({ slow: { run: a } }: Outlier, { slow: { run: b } }: Outlier): boolean =>
  a.process === b.process && a.startNs < b.endNs && b.startNs < a.endNs;

/** Those that had more work come first, because the program can do something about them. Of those that overlap, one is kept. */
export function outliersOf(allSeries: Iterable<Series>): Outlier[] {
  const series = [...allSeries];
  const all = series.flatMap(({ slowRuns }) => slowRuns);
  const judged = series
    .filter(({ elapsed }) => elapsed.count >= MIN_RUNS)
    .flatMap((each) => each.slowRuns.flatMap((slow) => judge(slow, each, all)))
    .sort((a, b) => Number(b.hasMoreWork) - Number(a.hasMoreWork) || b.excessNs - a.excessNs);
  // A name of the program's says more than "submit", and a request more than a step of it.
  const saysMore = ({ slow: { run }, excessNs }: Judged, other: Judged): boolean =>
    excessNs >= other.excessNs / 2 &&
    (other.slow.run.liesIn(run) || (other.slow.run.kind === Kind.Submit && run.kind !== Kind.Submit));
  const kept: Judged[] = [];
  for (const each of judged) {
    const index = kept.findIndex((other) => isSameEvent(each, other));
    if (index < 0) kept.push(each);
    else if (saysMore(each, kept[index])) kept[index] = each;
  }
  // The longest delay is never hidden by small ones that had more work.
  const [first, ...rest] = kept;
  return first ? [first, ...rest.sort((a, b) => b.excessNs - a.excessNs)].slice(0, MAX_OUTLIERS) : [];
}
