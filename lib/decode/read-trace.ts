import type { FileHandle } from 'node:fs/promises';
import { GpuTracerError, messageOf } from '../util/errors';
import type { Batch } from '../query/batch';
import { FileDecoder } from './file-decoder';
import { type OnProgress, type Pieces, readPieces } from './file-input';
import { openParts } from './ring-files';

/** The bytes of a trace. Until `run --keep newest` has joined its two files, this reads both. With `bytes`, the path is only a name. */
export async function* tracePieces(path: string, onProgress?: OnProgress, bytes?: Uint8Array): Pieces {
  let files: FileHandle[] = [];
  try {
    if (bytes) return yield* readPieces(bytes);
    files = await openParts(path);
    for (const file of files) yield* readPieces(file, file === files.at(-1) ? onProgress : undefined);
  } catch (cause) {
    const message = `Cannot read the trace ${path}: ${messageOf(cause)}. Check its path and its permissions.`;
    throw new GpuTracerError('ERR_TRACE_UNREADABLE', message, { cause });
  } finally {
    await Promise.all(files.map((file) => file.close()));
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
