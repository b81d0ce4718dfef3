// The records that say where a trace ends, and what it lacks.

import { encodeRecord } from '../../../format/chunk';
import { FieldWriter } from '../../../format/field-writer';
import { DropReason, RecordType, type SkipReason } from '../../../format/records';
import type { QueueState } from './source';

export function pendingZonesOf(queues: readonly QueueState[]): number {
  return queues.reduce((sum, { pendingZones }) => sum + pendingZones, 0);
}

/** The record that counts the work of these queues that has not finished, if there is any. */
export function unfinishedWork(queues: readonly QueueState[]): Uint8Array | undefined {
  const zones = pendingZonesOf(queues);
  if (zones === 0) return undefined;
  return encodeRecord(
    RecordType.UntimedWork,
    new FieldWriter().unsigned(DropReason.Unfinished).unsigned(zones),
  );
}

export function skippedRecord(reason: SkipReason, sinceStartNs = 0): Uint8Array {
  return encodeRecord(RecordType.Skipped, new FieldWriter().unsigned(reason).unsigned(sinceStartNs));
}
