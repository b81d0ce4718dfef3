import type { Batch } from '../model/batch';
import type { QueueStats } from '../model/types';

/** The queues on which the zones of these batches ran. */
export function queuesOf(batches: readonly Batch[]): QueueStats[] {
  const queues = new Set<QueueStats>();
  for (const { slices, catalog } of batches) {
    for (const { columns, from, to } of slices) {
      for (let row = from; row < to; row++) {
        const { queue } = catalog.tracks[columns.track[row]];
        if (queue) queues.add(queue);
      }
    }
  }
  return [...queues];
}

/** The names of their devices. */
export function devicesOf(batches: readonly Batch[]): Set<string> {
  return new Set(queuesOf(batches).map(({ device }) => device));
}
