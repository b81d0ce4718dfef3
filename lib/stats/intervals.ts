// Sets of times or of ids, as lists of intervals.

import { firstIndex } from '../util/first-index';

export type Interval = readonly [from: number, to: number];

/** The other functions take and give lists like this one's result: in order, and with no two that touch. */
export function unionOf(intervals: readonly Interval[]): Interval[] {
  const union: Interval[] = [];
  for (const each of intervals.toSorted((a, b) => a[0] - b[0])) {
    const last = union.at(-1);
    if (last && each[0] <= last[1]) union[union.length - 1] = [last[0], Math.max(last[1], each[1])];
    else if (each[1] >= each[0]) union.push(each);
  }
  return union;
}

export function without(intervals: readonly Interval[], others: readonly Interval[]): Interval[] {
  const left: Interval[] = [];
  for (const [start, to] of intervals) {
    let from = start;
    for (let i = firstIndex(others.length, (j) => others[j][1] > from); others[i]?.[0] < to; i++) {
      if (others[i][0] > from) left.push([from, others[i][0]]);
      from = others[i][1];
    }
    if (to > from) left.push([from, to]);
  }
  return left;
}

export function intersectionOf(intervals: readonly Interval[], others: readonly Interval[]): Interval[] {
  return without(intervals, without(intervals, others));
}

export function lengthOf(intervals: readonly Interval[]): number {
  return intervals.reduce((length, [from, to]) => length + to - from, 0);
}

/** The ends of the intervals count as inside. */
export function touches(intervals: readonly Interval[], from: number, to = from): boolean {
  return intervals[firstIndex(intervals.length, (i) => intervals[i][1] >= from)]?.[0] <= to;
}
