import { crc32 } from './crc32';
import { FieldWriter } from './field-writer';
import { CHUNK_MAGIC, FORMAT_VERSION, RECORD_HEADER_BYTES, RecordType } from './records';

/** A whole record, with its header and checksum. */
export function encodeRecord(type: RecordType, { written }: FieldWriter): Uint8Array {
  const record = new Uint8Array(RECORD_HEADER_BYTES + written.length);
  const setUint32 = (at: number, value: number): void => {
    for (let i = 0; i < 4; i++) record[at + i] = value >>> (8 * i);
  };
  setUint32(0, type | (written.length << 8));
  setUint32(4, crc32(written, 0, written.length, crc32(record, 0, 4)));
  record.set(written, RECORD_HEADER_BYTES);
  return record;
}

export function warningRecord(text: string): Uint8Array {
  return encodeRecord(RecordType.Warning, new FieldWriter().text(text));
}

/** The header for each chunk of a new writer. */
export function newChunkHeader(): Uint8Array {
  const header = new FieldWriter().bytes(new TextEncoder().encode(CHUNK_MAGIC)).uint32(FORMAT_VERSION);
  header.bytes(crypto.getRandomValues(new Uint8Array(8)));
  return header.uint32(crc32(header.written, 0, header.length)).written;
}

/** A chunk of a trace file from a new writer. It must hold all that writer's records, from Process to End. */
export function encodeChunk(records: readonly Uint8Array[]): Uint8Array {
  return records.reduce((chunk, record) => chunk.bytes(record), new FieldWriter().bytes(newChunkHeader()))
    .written;
}
