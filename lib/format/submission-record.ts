// Finds the events in the record of a submission, and puts labels around them, without decoding any time.

import { Attributes } from './attributes';
import { encodeRecord } from './chunk';
import { type Cursor, fieldsOf } from './cursor';
import { FieldWriter } from './field-writer';
import { AttributeKey, DropReason, EventBits, Kind, RECORD_HEADER_BYTES } from './records';

/** An event, with its place among the bytes of its record. */
export interface PlacedEvent {
  kind: Kind;
  isEnd: boolean;
  /** Why it has no time, or None. */
  reason: DropReason;
  /** Only a begin has one. */
  name: number;
  /** 0 for none. */
  stack: number;
  from: number;
  /** Where its tag and its ticks end. */
  afterTicks: number;
  to: number;
}

export interface SubmissionRecord {
  /** With the record's header. */
  bytes: Uint8Array;
  queue: number;
  sequence: number;
  submitNs: bigint;
  events: PlacedEvent[];
}

const attributes = new Attributes();

function readEvent(fields: Cursor, sampled: boolean): PlacedEvent {
  const from = fields.at;
  const tag = fields.byte();
  const kind: Kind = tag & EventBits.Kind;
  const isEnd = (tag & EventBits.End) !== 0;
  if (tag & EventBits.Delta) fields.skipNumber();
  const afterTicks = fields.at;
  if (kind === Kind.Zone) fields.skipNumber();
  const name = isEnd ? 0 : fields.unsigned();
  if (tag & EventBits.Groups) for (let axis = 0; axis < 3; axis++) fields.skipNumber();
  attributes.read(fields, tag & EventBits.Attributes ? fields.blockEnd() : fields.at);
  const [reason, stack = 0] = [
    attributes.number(AttributeKey.UntimedReason),
    attributes.number(AttributeKey.Stack),
  ];
  const implied = sampled && !(tag & EventBits.Delta) ? DropReason.NotSampled : DropReason.None;
  return { kind, isEnd, reason: reason || implied, name, stack, from, afterTicks, to: fields.at };
}

export function readSubmission(bytes: Uint8Array): SubmissionRecord {
  const fields = fieldsOf(bytes);
  const [queue, sequence] = [fields.unsigned(), fields.unsigned()];
  fields.skipNumber(); // The detail.
  const submitNs = fields.uint64();
  fields.skipNumber(); // The time until it had finished.
  if (fields.byte()) {
    fields.uint64(); // The base ticks.
    fields.skipNumber(); // The ticks to the last timestamp.
  }
  const sampled = Boolean(attributes.read(fields, fields.blockEnd()).number(AttributeKey.Chance));
  const events = [];
  while (!fields.done) events.push(readEvent(fields, sampled));
  return { bytes, queue, sequence, submitNs, events };
}

/**
 * Returns the record with a label around each zone to whose begin `nameOf` gives a name. The label has the zone's own
 * times, so a zone gets none if it was dropped, or if the next event is not its end. The label of a zone that was not
 * sampled is not sampled either.
 */
export function withLabels(
  { bytes, events }: SubmissionRecord,
  nameOf: (begin: PlacedEvent) => number | undefined,
): Uint8Array {
  const out = new FieldWriter();
  let copied = RECORD_HEADER_BYTES;
  events.forEach((begin, index) => {
    const name = begin.isEnd ? undefined : nameOf(begin);
    const end = events.at(index + 1);
    if (name === undefined || !end?.isEnd || end.kind !== begin.kind) return;
    if (begin.reason !== end.reason || (begin.reason && begin.reason !== DropReason.NotSampled)) return;
    const tag = bytes[begin.from];
    const delta = tag & EventBits.Delta;
    const noTicks = Buffer.alloc(delta ? 1 : 0);
    out.bytes(bytes.subarray(copied, begin.from));
    // The label takes over the ticks since the event before, and the zone then begins with no ticks passed.
    out.byte(Kind.Label | delta);
    out.bytes(bytes.subarray(begin.from + 1, begin.afterTicks)).unsigned(name);
    out.byte(tag).bytes(noTicks).bytes(bytes.subarray(begin.afterTicks, end.to));
    out.byte(Kind.Label | EventBits.End | delta).bytes(noTicks);
    copied = end.to;
  });
  return encodeRecord(bytes[0], out.bytes(bytes.subarray(copied)));
}
