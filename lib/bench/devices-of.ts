import type { Batch } from '../model/batch';

/** The names of the devices on which the zones of these batches ran. */
export function devicesOf(batches: readonly Batch[]): Set<string> {
  const names = new Set<string>();
  for (const { slices, catalog } of batches) {
    for (const { columns, from, to } of slices) {
      for (let row = from; row < to; row++) {
        const { queue } = catalog.tracks[columns.track[row]];
        if (queue) names.add(queue.device);
      }
    }
  }
  return names;
}
