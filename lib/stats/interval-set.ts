import { firstIndex } from '../util/first-index';

/** With more intervals than this, the earlier half is forgotten, since new ones are unlikely to overlap those. */
const MAX_INTERVALS = 8192;

/** A union of time intervals, in bounded memory. */
export class IntervalSet {
  /** The start and the end of each interval, in order. */
  #ends: number[] = [];

  /** Adds an interval, and returns the length of the part that was not covered before. */
  add(from: number, to: number): number {
    const ends = this.#ends;
    if (ends.length > 2 * MAX_INTERVALS) ends.splice(0, MAX_INTERVALS);
    if (ends.length === 0 || from > ends[ends.length - 1]) {
      // Each frame has sets of one interval, for which push() would reserve room for nine.
      if (ends.length === 0) this.#ends = [from, to];
      else ends.push(from, to);
      return to - from;
    }
    const first = 2 * firstIndex(ends.length / 2, (i) => ends[2 * i + 1] >= from);
    let [after, fresh] = [first, to - from];
    for (; after < ends.length && ends[after] <= to; after += 2)
      fresh -= Math.min(ends[after + 1], to) - Math.max(ends[after], from);
    if (after > first) [from, to] = [Math.min(from, ends[first]), Math.max(to, ends[after - 1])];
    ends.splice(first, after - first, from, to);
    return fresh;
  }
}
