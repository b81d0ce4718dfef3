// The layout of an event: the begin or the end of a zone, inside the record of a submission.

import { Attributes } from './attributes';
import { Cursor, MalformedRecord, unzigzag } from './cursor';
import type { FieldWriter } from './field-writer';
import { AttributeKey, DropReason, EventBits, Kind, KINDS } from './records';

/** An event as a plain object. */
export interface ZoneEvent {
  kind: Kind;
  isEnd: boolean;
  /** The ticks since the timed event before. Without them none have passed, or the event has no time. */
  tickStep?: number;
  /** For a zone of the program's: its id, less that of the one before. */
  idStep?: number;
  /** Only a begin has one. */
  name?: number;
  groups?: readonly number[];
  /** In their encoded form. */
  attributes?: Uint8Array;
}

export function writeEvent(out: FieldWriter, event: ZoneEvent): void {
  const { kind, isEnd, tickStep, idStep = 0, name = 0, groups, attributes } = event;
  out.byte(
    kind |
      (isEnd ? EventBits.End : 0) |
      (tickStep === undefined ? 0 : EventBits.Delta) |
      (groups ? EventBits.Groups : 0) |
      (attributes?.length ? EventBits.Attributes : 0),
  );
  if (tickStep !== undefined) out.signed(tickStep);
  if (kind === Kind.Zone) out.signed(idStep);
  if (!isEnd) out.unsigned(name);
  if (groups) for (const count of groups) out.unsigned(count);
  if (attributes?.length) out.block(attributes);
}

const KIND_COUNT = KINDS.length;

/**
 * A cursor that also parses events. It holds the latest one in its own fields, so that reading makes no garbage. Its
 * private members have no # in their names, because V8 takes longer to reach those that do.
 *
 *     while (!events.done) {
 *       events.next();
 *       use(events.kind, events.tickStep);
 *     }
 */
export class EventReader extends Cursor {
  /** The submission was recorded under a limit on the overhead. */
  sampled = false;
  private readonly attributes = new Attributes();
  private attributesAt = 0;

  private tag = 0;
  tickStep = 0;
  /** Valid for the kind Zone. */
  idStep = 0;
  /** Valid for a begin. */
  name = 0;
  /** Valid with `hasGroups`. */
  x = 0;
  y = 0;
  z = 0;

  /** The kind of the event that next() would read. */
  get nextKind(): Kind {
    return this.bytes[this.at] & EventBits.Kind;
  }

  get nextIsEnd(): boolean {
    return (this.bytes[this.at] & EventBits.End) !== 0;
  }

  get kind(): Kind {
    return this.tag & EventBits.Kind;
  }

  get isEnd(): boolean {
    return (this.tag & EventBits.End) !== 0;
  }

  get hasGroups(): boolean {
    return (this.tag & EventBits.Groups) !== 0;
  }

  /** 0 if the event lacks it. */
  attribute(key: AttributeKey): number {
    return this.tag & EventBits.Attributes ? (this.attributes.number(key) ?? 0) : 0;
  }

  /** The event begins no zone. It says in which windows the work inside it was encoded. */
  get onlyMarksOwner(): boolean {
    return this.attribute(AttributeKey.EncodedWork) === 1 && this.kind === Kind.Zone;
  }

  /** Why the event has no time, or None. */
  get reason(): DropReason {
    if ((this.tag & EventBits.Kind) >= KIND_COUNT) return DropReason.UnknownKind;
    const implied = this.sampled && !(this.tag & EventBits.Delta) ? DropReason.NotSampled : DropReason.None;
    return this.attribute(AttributeKey.UntimedReason) || implied;
  }

  /** Call this only while the cursor is not done. */
  next(): void {
    const tag = (this.tag = this.bytes[this.at++]);
    this.tickStep = tag & EventBits.Delta ? unzigzag(this.number()) : 0;
    if (((tag & EventBits.Kind) as Kind) === Kind.Zone) this.idStep = unzigzag(this.number());
    if (!(tag & EventBits.End)) this.name = this.number();
    if (tag & EventBits.Groups) {
      this.x = this.number();
      this.y = this.number();
      this.z = this.number();
    }
    if (tag & EventBits.Attributes) this.readAttributes();
    if (this.at > this.end) throw new MalformedRecord('an event runs past its record');
  }

  /**
   * The short way through a leaf: a begin that has a time and no attributes, followed by an end that is as plain and
   * not earlier. If the latest event is such a begin, this passes over the end and returns the ticks between them.
   * Otherwise it stays where it is, and returns -1.
   */
  finishLeaf(): number {
    const { tag, at } = this;
    const kind: Kind = tag & EventBits.Kind;
    const endTag = this.bytes[at];
    if (tag & (EventBits.End | EventBits.Attributes) || (tag & EventBits.Kind) >= KIND_COUNT) return -1;
    if ((endTag & ~EventBits.Delta) !== (kind | EventBits.End)) return -1;
    if (this.sampled && !(tag & endTag & EventBits.Delta)) return -1;
    this.at++;
    const ticks = endTag & EventBits.Delta ? unzigzag(this.number()) : 0;
    if (ticks >= 0 && (kind !== Kind.Zone || this.bytes[this.at++] === 0) && this.at <= this.end)
      return ticks;
    this.at = at;
    return -1;
  }

  /** The latest event, for writeEvent(). Its attributes are a view of the record. */
  toEvent(): ZoneEvent {
    const { kind, isEnd, idStep, name } = this;
    return {
      kind,
      isEnd,
      tickStep: this.tag & EventBits.Delta ? this.tickStep : undefined,
      idStep,
      name: isEnd ? undefined : name,
      groups: this.hasGroups ? [this.x, this.y, this.z] : undefined,
      attributes:
        this.tag & EventBits.Attributes ? this.bytes.subarray(this.attributesAt, this.at) : undefined,
    };
  }

  /** Like unsigned(), but its callers check the bounds, once for a whole event. Nearly every number has 3 bytes or fewer. */
  private number(): number {
    const first = this.bytes[this.at++];
    return first < 0x80 ? first : this.restOfNumber(first & 0x7f);
  }

  private restOfNumber(low: number): number {
    const { bytes, at } = this;
    const second = bytes[at];
    if (second < 0x80) return ((this.at = at + 1), low | (second << 7));
    const third = bytes[at + 1];
    if (third < 0x80) return ((this.at = at + 2), low | ((second & 0x7f) << 7) | (third << 14));
    this.at--;
    return this.unsigned();
  }

  private readAttributes(): void {
    const end = this.blockEnd();
    this.attributesAt = this.at;
    this.attributes.read(this, end);
  }
}
