import { randomBytes } from 'node:crypto';
import { crc32 } from './crc32';
import type { FieldWriter } from './field-writer';
import {
  CHUNK_HEADER_BYTES,
  CHUNK_MAGIC,
  FORMAT_VERSION,
  RECORD_HEADER_BYTES,
  type RecordType,
} from './records';

/** A whole record, with its header and checksum. */
export function encodeRecord(type: RecordType, { written }: FieldWriter): Buffer {
  const record = Buffer.concat([Buffer.alloc(RECORD_HEADER_BYTES), written]);
  record[0] = type;
  record.writeUIntLE(written.length, 1, 3);
  record.writeUInt32LE(crc32(written, 0, written.length, crc32(record, 0, 4)), 4);
  return record;
}

/** A chunk of a trace file from a new writer. It must hold all that writer's records, from Process to End. */
export function encodeChunk(records: readonly Buffer[]): Buffer {
  const header = Buffer.alloc(CHUNK_HEADER_BYTES);
  let at = header.writeUInt32LE(FORMAT_VERSION, header.write(CHUNK_MAGIC));
  at += randomBytes(8).copy(header, at);
  header.writeUInt32LE(crc32(header, 0, at), at);
  return Buffer.concat([header, ...records]);
}
