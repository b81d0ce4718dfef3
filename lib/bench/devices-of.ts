import type { Batch } from '../model/batch';
import type { QueueStats } from '../model/types';
import { forEachTimedZone } from '../query/zone-row';

/** The queues on which the zones of these batches ran. */
export function queuesOf(batches: readonly Batch[]): QueueStats[] {
  const queues = new Set<QueueStats>();
  for (const batch of batches) forEachTimedZone(batch, ({ track: { queue } }) => queue && queues.add(queue));
  return [...queues];
}

/** The names of their devices. */
export function devicesOf(batches: readonly Batch[]): Set<string> {
  return new Set(queuesOf(batches).map(({ device }) => device));
}
