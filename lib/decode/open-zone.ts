import { DropReason, Kind } from '../format/records';

/** Past this many open zones on a queue, the outermost is dropped and counted. The program evidently never ends it. */
export const MAX_OPEN = 1024;

/** A zone that has begun. These are reused, so decoding allocates nothing for each zone. */
export class OpenZone {
  id = 0;
  kind = Kind.Zone;
  name = 0;
  /** The id of its submission, queue label or window. That is its parent, unless another open zone is around it. */
  rootId = 0;
  depth = 0;
  sequence = 0;
  frame = 0;
  submitNs = 0;
  startNs = 0;
  /** The queue's total idle time when the zone began. */
  idleNs = 0;
  /** What timestamps had added to the queue's dispatches when the zone began. */
  timestampsNs = 0;
  /** How many timed zones had been delivered when the zone began. */
  delivered = 0;
  selfNs = 0;
  reason = DropReason.None;
  flags = 0;
  x = 0;
  y = 0;
  z = 0;
  stack = 0;
  /** Its values in the columns of these names. */
  zoneId = 0;
  enclosing = 0;
  /** Whether its name goes into that column for the zones inside it. */
  encloses = false;
  bytes = 0;
  onlyMarksOwner = false;
  /** For a mark of an owner: the innermost scoped window of its work that is still open, or 0. */
  owner = 0;
  overlaps = false;
}
