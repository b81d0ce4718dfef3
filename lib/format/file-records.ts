import { closeSync, openSync, readSync } from 'node:fs';
import { endOfRecord, isSoundRecord, MAGIC, readChunkHeader } from './framing';
import { CHUNK_HEADER_BYTES, FORMAT_VERSION, RECORD_HEADER_BYTES, type RecordType } from './records';

const READ_BYTES = 1 << 20;

/** A record of a trace file, or the header of a chunk. */
export interface FilePart {
  /** With its header. */
  bytes: Buffer;
  writer: bigint;
  /** Undefined for the header of a chunk, and for a record of another version of the format. */
  type: RecordType | undefined;
}

/** The parts of a trace file as they lie in it, for code that copies them. Unlike the decoder, it throws on damage. */
export function* fileRecords(path: string): Generator<FilePart, void> {
  const file = openSync(path, 'r');
  let held = Buffer.alloc(0);
  /** Reads until `length` bytes are held, and returns whether the file had that many. */
  const fill = (length: number): boolean => {
    while (held.length < length) {
      const piece = Buffer.allocUnsafe(Math.max(READ_BYTES, length - held.length));
      const count = readSync(file, piece);
      if (count === 0) return false;
      held = Buffer.concat([held, piece.subarray(0, count)]);
    }
    return true;
  };
  try {
    let chunk: ReturnType<typeof readChunkHeader>;
    while (fill(1)) {
      const isChunk = held[0] === MAGIC[0];
      let length = isChunk ? CHUNK_HEADER_BYTES : RECORD_HEADER_BYTES;
      if (!isChunk && fill(length)) length = endOfRecord(held, 0);
      if (!fill(length)) throw new Error('the trace is cut short');
      const bytes = held.subarray(0, length);
      held = held.subarray(length);
      if (isChunk) chunk = readChunkHeader(bytes, 0);
      if (!chunk || !(isChunk || isSoundRecord(bytes, 0))) throw new Error('the trace is damaged');
      const type = !isChunk && chunk.version === FORMAT_VERSION ? bytes[0] : undefined;
      yield { bytes, writer: chunk.writer, type };
    }
  } finally {
    closeSync(file);
  }
}
