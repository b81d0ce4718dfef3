import { Attributes } from '../format/attributes';
import { type Cursor, MalformedRecord } from '../format/cursor';
import { Activity, AttributeKey, DropReason, EventBits, Kind, KINDS } from '../format/records';
import type { ProcessInfo } from '../model/catalog';
import { RowFlags } from '../model/columns';

const attributes = new Attributes();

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
  /** It is no zone. It says that the work inside it was encoded in the window with its id. */
  onlyMarksOwner = false;

  read(events: Cursor, { names, stacks }: ProcessInfo): this {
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
    this.onlyMarksOwner = false;
    if (tag & EventBits.Attributes) {
      attributes.read(events, events.blockEnd());
      this.reason = attributes.number(AttributeKey.UntimedReason) ?? 0;
      this.stack = attributes.number(AttributeKey.Stack) ?? 0;
      this.bytes = attributes.number(AttributeKey.Bytes) ?? 0;
      this.direction = DIRECTIONS[attributes.number(AttributeKey.Activity) ?? 0] ?? 0;
      this.onlyMarksOwner = this.kind === Kind.Zone && attributes.number(AttributeKey.EncodedWork) === 1;
      if (this.stack && !stacks.has(this.stack)) throw new MalformedRecord('a zone has an undefined stack');
    }
    if ((tag & EventBits.Kind) >= KINDS.length) this.reason = DropReason.UnknownKind;
    return this;
  }
}
