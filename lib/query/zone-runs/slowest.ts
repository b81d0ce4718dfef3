import { lengthOf, unionOf, without } from '../../stats/intervals';
import type { SlowRun } from './series';

/** For how long a run's code did not get its thread, because the code of one of these others had it. */
function heldUpNs({ run, split }: SlowRun, others: readonly SlowRun[]): number {
  const unrelated = others.filter(
    (each) => each.run.process === run.process && !each.run.liesIn(run) && !run.liesIn(each.run),
  );
  const taken = unionOf(unrelated.flatMap(({ split: { onHost, suspended } }) => without(onHost, suspended)));
  return lengthOf(split.suspended) - lengthOf(without(split.suspended, taken));
}

/** Its time apart from waiting for others, of which the tracer is one. */
export function ownDoingNs(slow: SlowRun, others: readonly SlowRun[]): number {
  return slow.apartNs - Math.max(heldUpNs(slow, others), slow.hostTimesNs?.tracer ?? 0);
}

export function slowestOf(runs: readonly SlowRun[]): SlowRun | undefined {
  const timeOf = (each: SlowRun): number => ownDoingNs(each, runs);
  return runs.toSorted((a, b) => timeOf(b) - timeOf(a)).at(0);
}
