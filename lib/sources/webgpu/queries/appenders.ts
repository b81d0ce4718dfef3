// The ways in which records are appended to a trace, to which other threads and processes may append too. The file is
// opened each time, because a program may close descriptors that are not its own.

import { closeSync, constants, existsSync, fstatSync, openSync, readSync, renameSync } from 'node:fs';
import { newChunkHeader } from '../../../format/framing';
import { encodeRecord } from '../../../format/layouts';
import { OLDER_SUFFIX, RecordType, SkipReason } from '../../../format/records';
import { Segments } from '../../../format/segments';
import { readSubmission } from '../../../format/submission-record';
import { endRecord, skippedRecord, warningRecord } from '../../../format/trace-records';
import { withPathLocked } from '../../../util/path-claims';
import { writerTo } from '../../../util/write';

/** This much of a size limit is kept for the records in which each process says that it has stopped. */
const FINAL_RECORDS_BYTES = 4096;

const { O_APPEND, O_CREAT, O_RDWR, O_WRONLY } = constants;

/** Appends records, and returns whether the trace has room for more. It throws if writing fails. */
export type Append = (records: Uint8Array[], nowNs: number) => boolean;

function withFile<T>(path: string, flags: number, action: (file: number) => T): T {
  const file = openSync(path, flags | O_APPEND);
  try {
    return action(file);
  } finally {
    closeSync(file);
  }
}

function writeChunk(file: number, header: Uint8Array, records: Uint8Array[]): void {
  if (records.length > 0) writerTo(file)(Buffer.concat([header, ...records]));
}

const sizeOf = (records: Uint8Array[]): number => records.reduce((sum, { length }) => sum + length, 0);

export function appendAll(path: string): Append {
  const header = newChunkHeader();
  return (records) => (withFile(path, O_WRONLY, (file) => writeChunk(file, header, records)), true);
}

/** It keeps the records that fit, and then ends the trace. */
export function appendUntilFull(path: string, maxBytes: number): Append {
  const header = newChunkHeader();
  const append = (file: number, records: Uint8Array[], nowNs: number): boolean => {
    const free = maxBytes - fstatSync(file).size - header.length;
    let room = free - FINAL_RECORDS_BYTES;
    const count = records.findIndex(({ length }) => (room -= length) < 0);
    if (count < 0) return (writeChunk(file, header, records), true);
    // Without its first record, which introduces the process, a reader would take the rest for damage.
    const kept = records.slice(
      0,
      Math.max(count, (records[0][0] as RecordType) === RecordType.Process ? 1 : 0),
    );
    kept.push(skippedRecord(SkipReason.Full), endRecord(nowNs));
    if (sizeOf(kept) <= free) writeChunk(file, header, kept);
    return false;
  };
  return (records, nowNs) =>
    withPathLocked(path, () => withFile(path, O_WRONLY, (file) => append(file, records, nowNs)));
}

/** What replaces a record that is too large for any file. */
function noteOfLoss(record: Uint8Array): Uint8Array[] {
  const isSubmission = (record[0] as RecordType) === RecordType.Submission;
  const zones = isSubmission ? readSubmission(record).events.filter(({ isEnd }) => isEnd).length : 0;
  return [
    encodeRecord(RecordType.Evicted, { zones }),
    warningRecord(
      'Some zones are left out, because their submit alone would fill the trace. Raise --max-size.',
    ),
  ];
}

/** The trace is two files of half the size each. When the newer is full, it replaces the older. */
export function appendAndRotate(path: string, maxBytes: number): Append {
  const [header, segments] = [newChunkHeader(), new Segments()];
  /** Where its last chunk began. A file that has the same bytes there is the same file. */
  let lastOffset: number | undefined;

  function continuesSegment(file: number): boolean {
    if (lastOffset === undefined) return !existsSync(path + OLDER_SUFFIX);
    const found = Buffer.alloc(header.length);
    readSync(file, found, 0, found.length, lastOffset);
    return found.equals(header);
  }

  /** Appends from the index `next` on, and returns that of the first record for which there is no room. */
  function fill(file: number, records: Uint8Array[], next: number): number {
    const { size } = fstatSync(file);
    const [first, chunk] = [next, continuesSegment(file) ? [] : segments.start()];
    let room = maxBytes / 2 - size - header.length - sizeOf(chunk);
    for (; next < records.length; next++) {
      const added = segments.recordsFor(records[next]);
      if ((room -= sizeOf(added)) < 0) break;
      for (const each of added) chunk.push(each);
      segments.noteWritten(records[next]);
    }
    if (next === first && size === 0) chunk.push(...noteOfLoss(records[next++]));
    if (next === first) return next;
    writeChunk(file, header, chunk);
    if (chunk.length > 0) lastOffset = size;
    // The definitions of the record that did not fit count as written, so a new segment must start.
    if (room < 0) lastOffset = maxBytes;
    return next;
  }

  return (records) =>
    withPathLocked(path, () => {
      for (let next = 0; ; renameSync(path, path + OLDER_SUFFIX)) {
        next = withFile(path, O_RDWR | O_CREAT, (file) => fill(file, records, next));
        if (next === records.length) return true;
      }
    });
}
