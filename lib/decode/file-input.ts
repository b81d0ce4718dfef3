// Reads a file once from start to end, without seeking, so that it may be a pipe.

import type { FileHandle } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';

/** About 6,000 zones. Larger batches are no faster, and outlive the young generation of the heap. */
export const READ_BYTES = 64 * 1024;

/** Each read waits for another thread, so it asks for many pieces. */
const BUFFER_BYTES = 16 * READ_BYTES;

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

/** A piece is valid until the next is asked for. */
export type Pieces = AsyncGenerator<Buffer, void>;

/** Is told how many bytes have been read, and how many the file has. */
export type OnProgress = (bytes: number, totalBytes: number) => void;

async function* rawPieces(file: FileHandle, onProgress?: OnProgress): Pieces {
  const { size } = await file.stat();
  const buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  for (let bytes = 0; ;) {
    const { bytesRead } = await file.read(buffer, 0, BUFFER_BYTES, null);
    if (bytesRead === 0) return;
    for await (const piece of piecesOfBytes(buffer.subarray(0, bytesRead))) {
      onProgress?.((bytes += piece.length), size);
      yield piece;
    }
  }
}

/** Returns at least the first `bytes`, if there are that many, and a stream of all the pieces, those included. */
export async function peek(pieces: Pieces, bytes: number): Promise<[head: Buffer, all: Pieces]> {
  let head = Buffer.alloc(0);
  for (let next; head.length < bytes && !(next = await pieces.next()).done;)
    head = Buffer.concat([head, next.value]);
  async function* all(): Pieces {
    try {
      if (head.length > 0) yield head;
      yield* pieces;
    } finally {
      await pieces.return();
    }
  }
  return [head, all()];
}

// eslint-disable-next-line @typescript-eslint/require-await -- It stands in for a file.
async function* piecesOfBytes({ buffer, byteOffset, length }: Uint8Array): Pieces {
  const bytes = Buffer.from(buffer, byteOffset, length);
  for (let at = 0; at < length; at += READ_BYTES) yield bytes.subarray(at, at + READ_BYTES);
}

/** The bytes of a file, or the given ones, unpacked if they are gzipped. */
export async function* readPieces(source: FileHandle | Uint8Array, onProgress?: OnProgress): Pieces {
  const raw = ArrayBuffer.isView(source) ? piecesOfBytes(source) : rawPieces(source, onProgress);
  const [head, pieces] = await peek(raw, GZIP_MAGIC.length);
  if (!head.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC)) return yield* pieces;
  async function* copies(): Pieces {
    for await (const piece of pieces) yield Buffer.from(piece);
  }
  // A file that is cut short gives all that it holds. Errors come out of the last stream.
  const gunzip = createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: READ_BYTES });
  yield* pipeline(Readable.from(copies(), { objectMode: false }), gunzip, () => {}) as AsyncIterable<Buffer>;
}
