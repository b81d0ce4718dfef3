import type { BatchBuilder } from './batch-builder';
import type { Track } from '../model/catalog';
import { RowFlags } from '../model/columns';
import { DropReason, Kind } from '../format/records';

/** The times of one submission, as windows and queue labels need them. */
export interface SubmissionTimes {
  sequence: number;
  frame: number;
  submitNs: number;
  startNs: number;
  endNs: number;
  /** The part of its time that lies in none of its zones. */
  outsideZonesNs: number;
  /** What timestamps added to its dispatches. */
  timestampNs: number;
  reason: DropReason;
}

/** Why the submission has no time, if it has none. */
export function untimedReasonOf({ reason, startNs, endNs }: SubmissionTimes): DropReason {
  return reason || (endNs < startNs ? DropReason.Impossible : DropReason.None);
}

/** The total of the submissions to one queue that a window or a queue label has enclosed so far. */
export class SubmissionTotal {
  frame = 0;
  submitNs = 0;
  startNs = NaN;
  endNs = 0;
  busyNs = 0;
  selfNs = 0;
  timestampNs = 0;
  shared = false;
  reason = DropReason.None;

  get hasWork(): boolean {
    return !Number.isNaN(this.startNs);
  }

  /** Notes `work` as the first submission, unless there was an earlier one. */
  start(work: SubmissionTimes): void {
    if (this.hasWork) return;
    this.frame = work.frame;
    this.submitNs = work.submitNs;
    this.startNs = this.endNs = work.startNs;
  }

  add(work: SubmissionTimes, selfNs = work.outsideZonesNs): void {
    this.start(work);
    this.startNs = Math.min(this.startNs, work.startNs);
    this.reason ||= untimedReasonOf(work);
    this.endNs = Math.max(this.endNs, work.endNs);
    this.busyNs += work.endNs - work.startNs;
    this.selfNs += selfNs;
    this.timestampNs += work.timestampNs;
  }

  deliver(out: BatchBuilder, track: Track, zone: OuterZone): void {
    if (this.reason || this.endNs < this.startNs) {
      out.drop(this.reason || DropReason.Impossible);
      return;
    }
    const row = out.addRow();
    const { columns } = out;
    columns.id[row] = zone.id;
    columns.parentId[row] = zone.parentId;
    if (zone.kind === Kind.Zone) columns.zoneId[row] = zone.parentId;
    columns.name[row] = zone.name;
    columns.kind[row] = zone.kind;
    columns.depth[row] = zone.depth;
    columns.track[row] = track.index;
    columns.frame[row] = this.frame;
    columns.submitNs[row] = this.submitNs;
    columns.startNs[row] = this.startNs;
    columns.durationNs[row] = this.endNs - this.startNs;
    columns.busyNs[row] = this.busyNs;
    columns.selfNs[row] = this.selfNs;
    columns.timestampNs[row] = this.timestampNs;
    columns.flags[row] =
      (zone.kind === Kind.Zone ? RowFlags.Window : 0) | (this.shared ? RowFlags.Shared : 0);
  }
}

/** A zone made of whole submissions. */
export interface OuterZone {
  readonly id: number;
  readonly parentId: number;
  readonly name: number;
  readonly kind: Kind;
  readonly depth: number;
}
