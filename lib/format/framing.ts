// The headers of chunks and of records, which are the same in every version of the format.

import { crc32 } from './crc32';
import {
  CHUNK_HEADER_BYTES,
  CHUNK_MAGIC,
  FORMAT_VERSION,
  RECORD_HEADER_BYTES,
  type RecordType,
} from './records';

export const MAGIC = new TextEncoder().encode(CHUNK_MAGIC);

const uint32At = (bytes: Uint8Array, at: number): number =>
  (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;

function setUint32(bytes: Uint8Array, at: number, value: number): void {
  for (let i = 0; i < 4; i++) bytes[at + i] = value >>> (8 * i);
}

/** Where the record ends whose header is at `at`. */
export function endOfRecord(bytes: Uint8Array, at: number): number {
  return at + RECORD_HEADER_BYTES + (uint32At(bytes, at) >>> 8);
}

function checksumOfRecord(bytes: Uint8Array, at: number, ofContents = crc32): number {
  return ofContents(bytes, at + RECORD_HEADER_BYTES, endOfRecord(bytes, at), crc32(bytes, at, at + 4));
}

/** `ofContents` may be a quicker way to the same checksum. */
export function isSoundRecord(bytes: Uint8Array, at: number, ofContents = crc32): boolean {
  return uint32At(bytes, at + 4) === checksumOfRecord(bytes, at, ofContents);
}

/** Puts a header before the contents of a record. */
export function frameRecord(type: RecordType, contents: Uint8Array): Uint8Array {
  const record = new Uint8Array(RECORD_HEADER_BYTES + contents.length);
  record.set(contents, RECORD_HEADER_BYTES);
  return withHeader(type, record);
}

/** Fills in the header of a record that has room for it. */
export function withHeader(type: RecordType, record: Uint8Array): Uint8Array {
  setUint32(record, 0, type | ((record.length - RECORD_HEADER_BYTES) << 8));
  setUint32(record, 4, checksumOfRecord(record, 0));
  return record;
}

/** Calls `visit` with the start and the end of each of some whole records. */
export function forEachRecord(records: Uint8Array, visit: (from: number, to: number) => void): void {
  for (let from = 0, to; from < records.length; from = to) visit(from, (to = endOfRecord(records, from)));
}

/** The header for each chunk of a writer. Without its id, it is a new one. */
export function newChunkHeader(writer = crypto.getRandomValues(new BigUint64Array(1))[0]): Uint8Array {
  const header = new Uint8Array(CHUNK_HEADER_BYTES);
  header.set(MAGIC);
  setUint32(header, MAGIC.length, FORMAT_VERSION);
  new DataView(header.buffer).setBigUint64(MAGIC.length + 4, writer, true);
  setUint32(header, CHUNK_HEADER_BYTES - 4, crc32(header, 0, CHUNK_HEADER_BYTES - 4));
  return header;
}

/** The version that the chunk at `at` claims, whether or not its header is sound. */
export const versionOfChunk = (bytes: Uint8Array, at: number): number => uint32At(bytes, at + MAGIC.length);

/** Returns undefined if the header at `at` is damaged. */
export function readChunkHeader(
  bytes: Uint8Array,
  at: number,
): { version: number; writer: bigint } | undefined {
  const [version, checksumAt] = [versionOfChunk(bytes, at), at + CHUNK_HEADER_BYTES - 4];
  if (version < 1 || MAGIC.some((byte, i) => bytes[at + i] !== byte)) return undefined;
  if (uint32At(bytes, checksumAt) !== crc32(bytes, at, checksumAt)) return undefined;
  return { version, writer: new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(checksumAt - 8, true) };
}
