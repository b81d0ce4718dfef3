// Lists the events in the record of a submission, and puts labels around them, without decoding any time.

import { Attributes } from './attributes';
import { EventReader, writeEvent, type ZoneEvent } from './events';
import { FieldWriter } from './field-writer';
import { frameRecord } from './framing';
import { type Fields, readFields } from './layouts';
import { AttributeKey, DropReason, Kind, RECORD_HEADER_BYTES, RecordType } from './records';

export interface ListedEvent extends ZoneEvent {
  /** Why it has no time, or None. */
  reason: DropReason;
}

export interface SubmissionRecord extends Fields<RecordType.Submission> {
  /** The record from its header up to its first event. */
  head: Uint8Array;
  events: ListedEvent[];
}

const [attributes, reader] = [new Attributes(), new EventReader()];

/** The reader is at the first event, and is valid until the next call. */
export function openSubmission(record: Uint8Array): [Fields<RecordType.Submission>, EventReader] {
  const cursor = reader.moveTo(record, RECORD_HEADER_BYTES, record.length);
  const fields = readFields(RecordType.Submission, cursor);
  cursor.sampled = Boolean(attributes.read(cursor, cursor.blockEnd()).number(AttributeKey.Chance));
  return [fields, cursor];
}

export function readSubmission(record: Uint8Array): SubmissionRecord {
  const [fields, cursor] = openSubmission(record);
  const [head, events] = [record.subarray(0, cursor.at), [] as ListedEvent[]];
  while (!cursor.done) {
    cursor.next();
    events.push(Object.assign(cursor.toEvent(), { reason: cursor.reason }));
  }
  return { ...fields, head, events };
}

/**
 * Returns the record with a label around each zone to whose begin `nameOf` gives a name. The label has the zone's own
 * times, so a zone gets none if it was dropped, or if the next event is not its end. The label of a zone that was not
 * sampled is not sampled either.
 */
export function withLabels(
  { head, events }: SubmissionRecord,
  nameOf: (begin: ListedEvent) => number | undefined,
): Uint8Array {
  const out = new FieldWriter().bytes(head.subarray(RECORD_HEADER_BYTES));
  for (let i = 0; i < events.length; i++) {
    const [event, end] = [events[i], events.at(i + 1)];
    const isLeaf = !event.isEnd && end?.isEnd && end.kind === event.kind && end.reason === event.reason;
    const name =
      isLeaf && (!event.reason || event.reason === DropReason.NotSampled) ? nameOf(event) : undefined;
    if (name === undefined) {
      writeEvent(out, event);
      continue;
    }
    // The label takes over the ticks since the event before, and the zone then begins with no ticks passed.
    const noTicks = event.tickStep === undefined ? undefined : 0;
    writeEvent(out, { kind: Kind.Label, isEnd: false, tickStep: event.tickStep, name });
    writeEvent(out, { ...event, tickStep: noTicks });
    writeEvent(out, events[++i]);
    writeEvent(out, { kind: Kind.Label, isEnd: true, tickStep: noTicks });
  }
  return frameRecord(head[0], out.written);
}
