// Reads what a recorder sends. The page can send anything in its place, so nothing is taken on trust.

import { fieldsOf, MalformedRecord } from '../format/cursor';
import { endOfRecord, isSoundRecord } from '../format/framing';
import { encodeRecord, readFields } from '../format/layouts';
import { RECORD_HEADER_BYTES, RecordType } from '../format/records';
import type { Message } from '../page/messages';
import { withoutSecrets } from './urls';

/** The records that a page may send, each with the field that says when it happened, if it has one. */
const TIME_FIELDS: Partial<Record<RecordType, string>> = {
  [RecordType.Process]: '',
  [RecordType.Device]: '',
  [RecordType.Queue]: '',
  [RecordType.Name]: '',
  [RecordType.Kernel]: '',
  [RecordType.Thread]: '',
  [RecordType.StackFrame]: '',
  [RecordType.Warning]: '',
  [RecordType.UntimedWork]: '',
  [RecordType.Submitter]: '',
  [RecordType.Submission]: 'submitNs',
  [RecordType.HostSpan]: 'startNs',
  [RecordType.Frame]: 'timeNs',
  [RecordType.WindowBegin]: 'timeNs',
  [RecordType.WindowEnd]: 'timeNs',
};

export interface PageRecord {
  readonly type: RecordType;
  readonly bytes: Uint8Array;
  readonly fields: Readonly<Record<string, unknown>>;
  /** Where its attributes begin. */
  readonly fieldsEnd: number;
  readonly timeNs: number | undefined;
}

/** Undefined unless it has the form of a message. */
export function parseMessage(text: string): Message | undefined {
  try {
    const message = JSON.parse(text) as Message;
    const { sender, records, pendingZones } = message;
    const areCounts = [sender, pendingZones].every((count) => count === count >>> 0);
    return areCounts && typeof records === 'string' ? message : undefined;
  } catch {
    return undefined;
  }
}

/** It throws a MalformedRecord unless all are sound. */
export function recordsOf({ records }: Message): PageRecord[] {
  const all = Buffer.from(records, 'base64');
  const found: PageRecord[] = [];
  for (let at = 0, end; at < all.length; at = end) {
    end = at + RECORD_HEADER_BYTES > all.length ? Infinity : endOfRecord(all, at);
    const type = all[at] as RecordType;
    const timeField = TIME_FIELDS[type];
    if (end > all.length || timeField === undefined || !isSoundRecord(all, at))
      throw new MalformedRecord('it is not a record of a page');
    const bytes = all.subarray(at, end);
    const cursor = fieldsOf(bytes);
    const fields = readFields(type, cursor) as Record<string, unknown>;
    found.push({
      type,
      bytes,
      fields,
      fieldsEnd: cursor.at,
      timeNs: timeField ? Number(fields[timeField]) : undefined,
    });
  }
  return found;
}

/** Its bytes, with these fields replaced, and with no secret of a URL in any other. */
export function publicForm(
  { type, bytes, fields, fieldsEnd }: PageRecord,
  replaced: object = {},
): Uint8Array {
  const texts = Object.entries(fields).filter(([, value]) => typeof value === 'string');
  if (texts.length === 0) return bytes;
  const cleaned = Object.fromEntries(texts.map(([name, text]) => [name, withoutSecrets(text as string)]));
  return encodeRecord(type, { ...fields, ...cleaned, ...replaced } as never, [], bytes.subarray(fieldsEnd));
}
