import type { Batch } from '../model/batch';
import { RowFlags } from '../model/columns';

/** The total time in these batches during which at least one queue was busy. */
export function busyNs(batches: readonly Batch[]): number {
  const intervals: [number, number][] = [];
  let total = 0;
  for (const { slices } of batches) {
    for (const { columns, from, to } of slices) {
      for (let row = from; row < to; row++) {
        const [start, duration] = [columns.startNs[row], columns.durationNs[row]];
        if (duration === columns.busyNs[row] && !(columns.flags[row] & RowFlags.Window)) {
          intervals.push([start, start + duration]);
        } else if (!(columns.flags[row] & RowFlags.Shared)) {
          // This zone spans several submissions, and where its idle time lies is unknown. Only its self time, which
          // no other zone covers, can be added.
          total += columns.selfNs[row];
        }
      }
    }
  }
  let reached = -Infinity;
  for (const [start, end] of intervals.sort((a, b) => a[0] - b[0])) {
    if (end > reached) total += end - Math.max(start, reached);
    reached = Math.max(reached, end);
  }
  return total;
}
