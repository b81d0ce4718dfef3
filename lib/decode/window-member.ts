import { DropReason } from '../format/records';
import { SubmissionTotal } from './submission-total';
import type { Window } from './window';

/** A window's state on one queue, from the first submission there while it is open to the last. */
export class Member extends SubmissionTotal {
  left = false;
  /** The windows of beginZone() that were begun in its async context. They hold whatever is submitted in that. */
  unscoped: Set<Member> | undefined;
  /** For such a window, the set that it is in. */
  among: Set<Member> | undefined;
  /** The part of its submissions that was encoded in other windows, and why that is unknown if it is. */
  othersNs = 0;
  othersTimestampNs = 0;
  othersReason = DropReason.None;

  constructor(readonly window: Window) {
    super();
  }
}

/** Some work inside a submission, which was encoded in known windows. */
export interface OwnedWork {
  readonly startNs: number;
  readonly busyNs: number;
  readonly timestampNs: number;
  readonly reason: DropReason;
  /** The name of the innermost of those windows. */
  readonly name: number;
  /** The id of the innermost scoped one that is still open, or 0. */
  readonly owner: number;
  /** It was encoded before any window with a higher id began. */
  readonly lastId: number;
}
