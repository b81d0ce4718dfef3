// Finds the events in the record of a submission, and puts labels around them, without decoding any time.

import { Attributes } from './attributes';
import { encodeRecord } from './chunk';
import { Cursor } from './cursor';
import { FieldWriter } from './field-writer';
import { AttributeKey, EventBits, Kind, RECORD_HEADER_BYTES } from './records';

/** An event, with its place among the bytes of its record. */
export interface PlacedEvent {
  kind: Kind;
  isEnd: boolean;
  isTimed: boolean;
  /** Only a begin has one. */
  name: number;
  from: number;
  /** Where its tag and its ticks end. */
  afterTicks: number;
  to: number;
}

export interface SubmissionRecord {
  /** With the record's header. */
  bytes: Buffer;
  queue: number;
  sequence: number;
  submitNs: bigint;
  events: PlacedEvent[];
}

const attributes = new Attributes();

function readEvent(fields: Cursor): PlacedEvent {
  const from = fields.at;
  const tag = fields.byte();
  const kind: Kind = tag & EventBits.Kind;
  const isEnd = (tag & EventBits.End) !== 0;
  if (tag & EventBits.Delta) fields.skipNumber();
  const afterTicks = fields.at;
  if (kind === Kind.Zone) fields.skipNumber();
  const name = isEnd ? 0 : fields.unsigned();
  if (tag & EventBits.Groups) for (let axis = 0; axis < 3; axis++) fields.skipNumber();
  const reason =
    tag & EventBits.Attributes &&
    attributes.read(fields, fields.blockEnd()).number(AttributeKey.UntimedReason);
  return { kind, isEnd, isTimed: !reason, name, from, afterTicks, to: fields.at };
}

export function readSubmission(bytes: Buffer): SubmissionRecord {
  const fields = new Cursor();
  fields.moveTo(bytes, RECORD_HEADER_BYTES, bytes.length);
  const [queue, sequence] = [fields.unsigned(), fields.unsigned()];
  fields.skipNumber(); // The detail.
  const submitNs = fields.uint64();
  fields.skipNumber(); // The time until it had finished.
  if (fields.byte()) {
    fields.uint64(); // The base ticks.
    fields.skipNumber(); // The ticks to the last timestamp.
  }
  fields.at = fields.blockEnd();
  const events = [];
  while (!fields.done) events.push(readEvent(fields));
  return { bytes, queue, sequence, submitNs, events };
}

/**
 * Returns the record with a label around each zone to whose begin `nameOf` gives a name. The label has the zone's own
 * times, so a zone gets none if it has no time, or if the next event is not its end.
 */
export function withLabels(
  { bytes, events }: SubmissionRecord,
  nameOf: (begin: PlacedEvent) => number | undefined,
): Buffer {
  const out = new FieldWriter();
  let copied = RECORD_HEADER_BYTES;
  events.forEach((begin, index) => {
    const name = begin.isEnd ? undefined : nameOf(begin);
    const end = events.at(index + 1);
    if (name === undefined || !end?.isEnd || end.kind !== begin.kind || !begin.isTimed || !end.isTimed)
      return;
    const tag = bytes[begin.from];
    out.bytes(bytes.subarray(copied, begin.from));
    // The label takes over the ticks since the event before, and the zone then begins with no ticks passed.
    out.byte(Kind.Label | (tag & EventBits.Delta));
    out.bytes(bytes.subarray(begin.from + 1, begin.afterTicks)).unsigned(name);
    out.byte(tag & ~EventBits.Delta).bytes(bytes.subarray(begin.afterTicks, end.to));
    out.byte(Kind.Label | EventBits.End);
    copied = end.to;
  });
  return encodeRecord(bytes[0], out.bytes(bytes.subarray(copied)));
}
