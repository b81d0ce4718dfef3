import { Attributes } from '../format/attributes';
import { type Cursor, MalformedRecord } from '../format/cursor';
import {
  Activity,
  ATTRIBUTE_TYPE_BITS,
  AttributeKey,
  DropReason,
  EventBits,
  Kind,
  KINDS,
} from '../format/records';
import type { ProcessInfo } from '../model/catalog';
import { RowFlags } from '../model/columns';

const attributes = new Attributes();

const OVERLAPS_TAG = AttributeKey.Overlaps << ATTRIBUTE_TYPE_BITS;
export const ONLY_OVERLAPS_BYTES = 3;

/** Whether the attributes at `at` say only that a zone's work overlaps. That is common, and needs no parsing. */
export function isOnlyOverlaps(bytes: Uint8Array, at: number): boolean {
  return bytes[at] === 2 && bytes[at + 1] === OVERLAPS_TAG && bytes[at + 2] === 1;
}

const DIRECTIONS: Partial<Record<number, RowFlags>> = {
  [Activity.Upload]: RowFlags.Upload,
  [Activity.Readback]: RowFlags.Readback,
};

/** The begin or the end of a zone, as a submission's record has it. One object is used for one event after the other. */
export class ZoneEvent {
  kind = Kind.Zone;
  isEnd = false;
  /** Since the timed event before. */
  tickStep = 0;
  /** For a zone of the program's: its id, less that of the one before. */
  idStep = 0;
  /** Why it has no time, if it has none. */
  reason = DropReason.None;

  // The rest describe the zone, so only a begin has them.
  name = 0;
  hasGroups = false;
  x = 0;
  y = 0;
  z = 0;
  stack = 0;
  bytes = 0;
  /** For a copy from or to the host, its bit of RowFlags. */
  direction = 0;
  /** It is no zone. It says in which windows the work inside it was encoded. */
  onlyMarksOwner = false;
  /** For such a mark: the innermost scoped window of that work that is still open, or 0. */
  owner = 0;
  /** It is a barrier zone whose work might have overlapped other work. */
  overlaps = false;

  /** `sampled`: its submission was recorded under a limit on the overhead. */
  read(events: Cursor, { names, stacks }: ProcessInfo, sampled: boolean): this {
    const tag = events.byte();
    this.kind = tag & EventBits.Kind;
    this.isEnd = (tag & EventBits.End) !== 0;
    this.tickStep = tag & EventBits.Delta ? events.signed() : 0;
    this.idStep = this.kind === Kind.Zone ? events.signed() : 0;
    if (!this.isEnd) {
      this.name = events.unsigned();
      if (names[this.name] === undefined) throw new MalformedRecord('a zone has an undefined name');
    }
    this.hasGroups = (tag & EventBits.Groups) !== 0;
    if (this.hasGroups) {
      this.x = events.unsigned();
      this.y = events.unsigned();
      this.z = events.unsigned();
    }
    this.reason = this.stack = this.bytes = this.direction = 0;
    this.onlyMarksOwner = this.overlaps = false;
    const mayBeOnlyOverlaps = tag & EventBits.Attributes && events.at + ONLY_OVERLAPS_BYTES <= events.end;
    if (mayBeOnlyOverlaps && isOnlyOverlaps(events.bytes, events.at)) {
      this.overlaps = true;
      events.at += ONLY_OVERLAPS_BYTES;
    } else if (tag & EventBits.Attributes) {
      attributes.read(events, events.blockEnd());
      this.reason = attributes.number(AttributeKey.UntimedReason) ?? 0;
      this.overlaps = attributes.number(AttributeKey.Overlaps) === 1;
      this.stack = attributes.number(AttributeKey.Stack) ?? 0;
      this.bytes = attributes.number(AttributeKey.Bytes) ?? 0;
      this.direction = DIRECTIONS[attributes.number(AttributeKey.Activity) ?? 0] ?? 0;
      this.onlyMarksOwner = this.kind === Kind.Zone && attributes.number(AttributeKey.EncodedWork) === 1;
      this.owner = attributes.number(AttributeKey.Owner) ?? 0;
      if (this.stack && !stacks.has(this.stack)) throw new MalformedRecord('a zone has an undefined stack');
    }
    if (sampled && !(tag & EventBits.Delta)) this.reason ||= DropReason.NotSampled;
    if ((tag & EventBits.Kind) >= KINDS.length) this.reason = DropReason.UnknownKind;
    return this;
  }
}
