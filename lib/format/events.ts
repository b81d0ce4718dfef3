// The layout of an event: the begin or the end of a zone, inside the record of a submission.

import { Attributes } from './attributes';
import { Cursor, MalformedRecord, unzigzag } from './cursor';
import type { FieldWriter } from './field-writer';
import { Activity, ATTRIBUTE_TYPE_BITS, AttributeKey, DropReason, EventBits, Kind, KINDS } from './records';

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

const OVERLAPS_TAG = AttributeKey.Overlaps << ATTRIBUTE_TYPE_BITS;
const KIND_COUNT = KINDS.length;

/** The attributes of an event. */
class EventAttributes {
  reason = DropReason.None;
  stack = 0;
  bytes = 0;
  activity = Activity.Other;
  /** The event begins no zone. It says in which windows the work inside it was encoded. */
  onlyMarksOwner = false;
  /** For such a mark: the innermost scoped window of that work that is still open, or 0. */
  owner = 0;
  /** The event begins a barrier zone whose work might have overlapped other work. */
  overlaps = false;
}

const NO_ATTRIBUTES: Readonly<EventAttributes> = new EventAttributes();
const ONLY_OVERLAPS: Readonly<EventAttributes> = Object.assign(new EventAttributes(), { overlaps: true });
const attributes = new Attributes();

/**
 * Parses events. It holds the latest one in its own fields, so that reading makes no garbage. Its private
 * members have no # in their names, because V8 takes longer to reach those that do.
 *
 *     events.start(cursor, sampled);
 *     while (!events.done) {
 *       events.next();
 *       use(events.kind, events.tickStep);
 *     }
 */
export class EventReader {
  private bytes: Uint8Array = new Uint8Array(0);
  /** Where the next event begins. To read events again, set it to an earlier value. */
  at = 0;
  private end = 0;
  private sampled = false;
  private attributesAt = 0;
  private given = NO_ATTRIBUTES;
  private readonly parsed = new EventAttributes();
  private readonly cursor = new Cursor();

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

  /** `sampled`: the submission was recorded under a limit on the overhead. */
  start({ bytes, at, end }: Pick<Cursor, 'bytes' | 'at' | 'end'>, sampled: boolean): this {
    this.bytes = bytes;
    this.at = at;
    this.end = end;
    this.sampled = sampled;
    return this;
  }

  get done(): boolean {
    return this.at >= this.end;
  }

  get bytesLeft(): number {
    return this.end - this.at;
  }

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

  get hasAttributes(): boolean {
    return (this.tag & EventBits.Attributes) !== 0;
  }

  /** They are valid until the next event is read. */
  get attributes(): Readonly<EventAttributes> {
    return this.hasAttributes ? this.given : NO_ATTRIBUTES;
  }

  /** Why the event has no time, or None. */
  get reason(): DropReason {
    const tag = this.tag;
    if ((tag & EventBits.Kind) >= KIND_COUNT) return DropReason.UnknownKind;
    if (tag & EventBits.Attributes && this.given.reason) return this.given.reason;
    return this.sampled && !(tag & EventBits.Delta) ? DropReason.NotSampled : DropReason.None;
  }

  next(): void {
    const tag = (this.tag = this.bytes[this.at++]);
    this.tickStep = tag & EventBits.Delta ? this.signed() : 0;
    if (((tag & EventBits.Kind) as Kind) === Kind.Zone) this.idStep = this.signed();
    if (!(tag & EventBits.End)) this.name = this.unsigned();
    if (tag & EventBits.Groups) {
      this.x = this.unsigned();
      this.y = this.unsigned();
      this.z = this.unsigned();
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
    if (
      tag & (EventBits.End | EventBits.Attributes) ||
      (endTag & ~EventBits.Delta) !== (kind | EventBits.End)
    )
      return -1;
    if ((tag & EventBits.Kind) >= KIND_COUNT || (this.sampled && !(tag & endTag & EventBits.Delta)))
      return -1;
    this.at++;
    const ticks = endTag & EventBits.Delta ? this.signed() : 0;
    const hasSameId = kind !== Kind.Zone || this.bytes[this.at++] === 0;
    if (hasSameId && ticks >= 0 && this.at <= this.end) return ticks;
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
      attributes: this.hasAttributes ? this.bytes.subarray(this.attributesAt, this.at) : undefined,
    };
  }

  /** A copy of the events from `from` up to the next one. */
  copySince(from: number): Uint8Array {
    return new Uint8Array(this.bytes.subarray(from, this.at));
  }

  /** It makes no check of bounds, which next() makes once. It is short, so that V8 inlines it everywhere. */
  private unsigned(): number {
    const first = this.bytes[this.at++];
    return first < 0x80 ? first : this.restOf(first);
  }

  private signed(): number {
    return unzigzag(this.unsigned());
  }

  /** Reads the rest of a number. Nearly every one has at most 3 bytes. */
  private restOf(first: number): number {
    const { bytes, at } = this;
    const second = bytes[at];
    if (second < 0x80) return ((this.at = at + 1), (first & 0x7f) | (second << 7));
    const third = bytes[at + 1];
    if (third < 0x80) return ((this.at = at + 2), (first & 0x7f) | ((second & 0x7f) << 7) | (third << 14));
    return this.longAt(at - 1);
  }

  private longAt(at: number): number {
    const value = this.cursor.moveTo(this.bytes, at, this.end).unsigned();
    this.at = this.cursor.at;
    return value;
  }

  private readAttributes(): void {
    const [bytes, own] = [this.bytes, this.parsed];
    const length = this.unsigned();
    const from = (this.attributesAt = this.at);
    this.at += length;
    // Most barrier zones have just this attribute, which needs no parsing.
    this.given = length === 2 && bytes[from] === OVERLAPS_TAG && bytes[from + 1] === 1 ? ONLY_OVERLAPS : own;
    if (this.given !== own) return;
    attributes.read(this.cursor.moveTo(bytes, from, Math.min(this.at, this.end)));
    own.reason = attributes.number(AttributeKey.UntimedReason) ?? DropReason.None;
    own.stack = attributes.number(AttributeKey.Stack) ?? 0;
    own.bytes = attributes.number(AttributeKey.Bytes) ?? 0;
    own.activity = attributes.number(AttributeKey.Activity) ?? Activity.Other;
    own.onlyMarksOwner = this.kind === Kind.Zone && attributes.number(AttributeKey.EncodedWork) === 1;
    own.owner = attributes.number(AttributeKey.Owner) ?? 0;
    own.overlaps = attributes.number(AttributeKey.Overlaps) === 1;
  }
}
