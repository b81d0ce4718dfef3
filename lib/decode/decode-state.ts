// What the decoders of a submission's events share.

import type { DropReason } from '../format/records';
import type { BatchBuilder } from './batch-builder';
import type { Clock, RawTimes } from './clock/queue-clock';
import type { OpenZone } from './open-zone';
import type { QueueWindows } from './queue-windows';
import type { SubmissionCost } from './submission-cost';
import type { SubmissionTimes } from './submission-total';

export interface SubmissionHeader extends RawTimes {
  sequence: number;
  frame: number;
  /** The detail at which it was submitted. At 0, it is no zone itself, and only windows use its times. */
  detail: number;
  /** Its value for the column of that name. */
  weight: number;
  unseen: Unseen | undefined;
  cost: SubmissionCost;
}

/** Work of a submit that has no time, and the longest that it can have taken. */
export interface Unseen {
  readonly reason: DropReason;
  readonly mostNs: number;
  /** How long after the submit the host last saw it unfinished. */
  readonly stillRunningNs?: number;
}

/** Where the zones of one process go. */
export interface ZoneScope {
  readonly out: BatchBuilder;
  /** Whether the zones that a source adds by itself are wanted, and not only the program's own. */
  readonly automaticZones: boolean;
  /** The last id given to such a zone. These ids are even, and the program's own are odd. */
  lastId: number;
}

/** A submission whose events are being decoded. A large one has several records. */
export interface Decoding {
  readonly header: SubmissionHeader;
  /** Why its timestamps cannot be converted to host time, or None if they can. */
  readonly clockFailure: DropReason;
  /** The queue's total idle time before it. */
  readonly idleNs: number;
  /** The name of the outermost label that is open on the queue itself. */
  readonly queueLabel: number | undefined;
  /** The windows that are told which of its work was encoded in them. */
  readonly windows: QueueWindows | undefined;
  readonly submit: OpenZone;
  readonly work: SubmissionTimes;
  submitBegun: boolean;
}

/** How far the decoding of one submission has come, and what its zones have in common. */
export class DecodeState {
  ticks = 0;
  programId = 0;
  /** The latest time of any event so far. */
  reachedNs = 0;

  startNs = 0;
  nsPerTick = 1;
  maxTicks = 0;
  submitNs = 0;
  frame = 0;

  /** For readLeaves(): the parent and depth of the zones, and on its return, the time that passed between them. */
  parentId = 0;
  zoneId = 0;
  enclosing = 0;
  depth = 0;
  outsideZonesNs = 0;
  /** For readLeaves() too: the flags that work gets from the barrier zone around it. */
  workFlags = 0;
  weight = 0;
  /** What timestamps have added to all the queue's dispatches so far. */
  timestampsNs = 0;

  /** The submission's time counts as its own from `ownFromNs` on. */
  start(
    { submitNs, frame, weight }: SubmissionHeader,
    { startNs, nsPerTick, maxTicks }: Clock,
    ownFromNs: number,
  ): void {
    this.startNs = startNs;
    this.reachedNs = ownFromNs;
    this.nsPerTick = nsPerTick;
    this.maxTicks = maxTicks;
    this.submitNs = submitNs;
    this.frame = frame;
    this.weight = weight;
  }
}
