// A limit on the overhead may time a larger share of one side's runs, whose total then holds more timestamps.

import { sum } from '../../util/sum';
import type { InputRow } from './input';
import type { Side } from './side';

/** The share by which the estimate of what tracing cost the GPU may be off. */
const COST_ERROR = 0.25;
/** The shares of the runs that were timed are taken to be equal if they differ by less. */
const LEAST_DIFFERENCE = 0.02;
/** Timestamps are taken to leave at least this share of a total to the work. */
const LEAST_WORK = 0.1;

const workOf = ({ inputs }: Side): InputRow[] =>
  inputs.flatMap(({ rows }) => [...rows.values()].filter(({ inTotal }) => inTotal));

const countOf = (rows: InputRow[]): number => sum(rows.map(({ count }) => count));

function timedShareOf(side: Side): number {
  const rows = workOf(side);
  return rows.length > 0 ? sum(rows.map(({ timed }) => timed)) / countOf(rows) : 1;
}

/**
 * The factors by which the ratio of the totals would be lower and higher without the timestamps, at most. It is undefined if both sides
 * timed the same share of their runs.
 */
export function timestampSlack(before: Side, after: Side): [number, number] | undefined {
  const difference = timedShareOf(after) - timedShareOf(before);
  if (!before.inputs[0].trace || Math.abs(difference) < LEAST_DIFFERENCE) return undefined;
  const [fewer, more] = difference > 0 ? [before, after] : [after, before];
  const traces = more.inputs.map(({ trace }) => trace!);
  const totalNs = sum(traces.map(({ totalNs }) => totalNs.program));
  const rows = workOf(more);
  if (rows.some(({ shapes }) => shapes.some(({ timestampNs }) => timestampNs))) {
    const factor = 1 + (COST_ERROR * sum(traces.map(({ tracingNs }) => tracingNs.program))) / totalNs;
    return [1 / factor, factor];
  }
  // The cost of a timestamp is unknown. But each timed run includes one, so it is no more than the shortest run.
  const sampled = workOf(fewer).filter(({ timed, count }) => timed > 0 && timed < count);
  const mostCostNs = sampled.reduce((least, { medianNs }) => Math.min(least, medianNs), Infinity);
  const work = Math.max(LEAST_WORK, 1 - (mostCostNs * Math.abs(difference) * countOf(rows)) / totalNs);
  return difference > 0 ? [work, 1] : [1, 1 / work];
}
