import { existsSync } from 'node:fs';
import { GpuTracerError, messageOf } from '../util/errors';
import type { Batch } from '../model/batch';
import { FileDecoder } from './file-decoder';
import { OLDER_SUFFIX } from '../format/records';
import { type OnProgress, type Pieces, readPieces } from './file-input';

/** The bytes of a trace. If `run --keep newest` was killed before it joined its two files, this reads both. With `bytes`, the path is only a name. */
export async function* tracePieces(path: string, onProgress?: OnProgress, bytes?: Uint8Array): Pieces {
  try {
    if (bytes) return yield* readPieces(bytes);
    const hasOlder = existsSync(path + OLDER_SUFFIX);
    if (hasOlder) yield* readPieces(path + OLDER_SUFFIX);
    if (!hasOlder || existsSync(path)) yield* readPieces(path, onProgress);
  } catch (cause) {
    const message = `Cannot read the trace ${path}: ${messageOf(cause)}. Check its path and its permissions.`;
    throw new GpuTracerError('ERR_TRACE_UNREADABLE', message, { cause });
  }
}

/** Streams a trace file. The last batch, which may hold no zones, says whether the trace is complete. */
export async function* readBatches(path: string, pieces = tracePieces(path)): AsyncGenerator<Batch, void> {
  const decoder = new FileDecoder(path);
  for await (const piece of pieces) {
    const batch = decoder.push(piece);
    if (!batch.empty) yield batch;
  }
  yield decoder.finish();
}
