// Tells the run that was slow by its own doing from those that it held up.

import { intersectionOf, type Interval, lengthOf, unionOf, without } from '../../stats/intervals';
import { firstIndex } from '../../util/first-index';
import { MAX_WAKE_NS } from '../gaps/explain-gap';
import type { SlowRun } from './series';

/** Runs were held up together if they have this share of their time on the host in common. */
const TOGETHER_SHARE = 0.8;

const unrelatedTo = ({ run }: SlowRun, others: readonly SlowRun[]): SlowRun[] =>
  others.filter(
    ({ run: other }) =>
      other.process === run.process &&
      other.startNs < run.endNs &&
      run.startNs < other.endNs &&
      !other.liesIn(run) &&
      !run.liesIn(other),
  );

/** The times in which its code may have had the thread. Each ends with a submit, or with the run. */
function stallsOf({ split: { onHost, suspended }, host }: SlowRun): Interval[] {
  const launches = host.turns.map(({ submitNs, startNs }): Interval => [submitNs, startNs]);
  return without(onHost, unionOf([...suspended, ...launches]));
}

const inCommonNs = (times: readonly Interval[], others: readonly Interval[]): number =>
  lengthOf(intersectionOf(times, others));

/** The parts of `stalls` that one of `theirs` took: whoever holds the thread is the first to go on. */
function stalledBehind(stalls: readonly Interval[], theirs: readonly Interval[]): Interval[] {
  const byEnd = theirs.toSorted((a, b) => a[1] - b[1]);
  const firstFrom = (ns: number): number => firstIndex(byEnd.length, (i) => byEnd[i][1] >= ns);
  return stalls
    .filter(([fromNs, toNs]) => toNs - fromNs > MAX_WAKE_NS)
    .flatMap(([fromNs, toNs]) =>
      byEnd
        .slice(firstFrom(toNs - MAX_WAKE_NS), firstFrom(toNs))
        .map(([startNs, endNs]): Interval => [Math.max(fromNs, startNs), endNs]),
    );
}

/** How much of a run's time on the host is explained by these other slow runs. */
function heldUpNs(slow: SlowRun, others: readonly SlowRun[]): number {
  const unrelated = unrelatedTo(slow, others);
  const { onHost, suspended } = slow.split;
  const theirStalls = unrelated.flatMap(stallsOf);
  // It may have awaited a batch, or a lock for the GPU, which the trace does not show.
  const theirWork = unrelated
    .flatMap(({ host: { turns } }) => (turns.every(({ endNs }) => endNs <= slow.run.endNs) ? turns : []))
    .map(({ startNs, endNs }): Interval => [startNs, endNs]);
  const notGivenThread = intersectionOf(suspended, unionOf(theirStalls));
  return inCommonNs(
    onHost,
    unionOf([...stalledBehind(stallsOf(slow), theirStalls), ...notGivenThread, ...theirWork]),
  );
}

/** Whether the code of one of these others may just as well have taken its time on the host. */
export function stalledWithOthers(slow: SlowRun, others: readonly SlowRun[]): boolean {
  const stalls = stallsOf(slow);
  const leastNs = TOGETHER_SHARE * slow.apartNs;
  return unrelatedTo(slow, others).some((other) => inCommonNs(stalls, stallsOf(other)) > leastNs);
}

/** Its time apart from waiting for others, of which the tracer is one. */
export function ownDoingNs(slow: SlowRun, others: readonly SlowRun[]): number {
  return slow.apartNs - Math.max(heldUpNs(slow, others), slow.hostTimesNs?.tracer ?? 0);
}

export function slowestOf(runs: readonly SlowRun[]): SlowRun | undefined {
  const timesNs = runs.map((each) => ownDoingNs(each, runs));
  return runs[timesNs.indexOf(Math.max(...timesNs))];
}
