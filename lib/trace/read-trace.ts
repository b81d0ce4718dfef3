import { open } from 'node:fs/promises';
import { GpuTracerError, messageOf } from '../errors';
import type { Batch } from './batch';
import { FileDecoder } from './file-decoder';

/** Some 6,000 zones. Larger batches are no faster, and outlive the young generation of the heap. */
export const READ_BYTES = 64 * 1024;

function unreadable(path: string): (cause: unknown) => never {
  return (cause) => {
    const message = `Cannot read the trace ${path}: ${messageOf(cause)}. Check its path and its permissions.`;
    throw new GpuTracerError('ERR_TRACE_UNREADABLE', message, { cause });
  };
}

/**
 * Streams a trace file. The last batch, which may hold no zones, says whether the trace is complete.
 * `onProgress` hears how many bytes of how many have been read.
 */
export async function* readBatches(
  path: string,
  onProgress?: (bytes: number, totalBytes: number) => void,
): AsyncGenerator<Batch, void> {
  const file = await open(path).catch(unreadable(path));
  try {
    const { size } = await file.stat();
    const decoder = new FileDecoder(path);
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    for (let bytes = 0; ;) {
      const { bytesRead } = await file.read(buffer, 0, READ_BYTES, null).catch(unreadable(path));
      if (bytesRead === 0) break;
      const batch = decoder.push(buffer.subarray(0, bytesRead));
      bytes += bytesRead;
      onProgress?.(bytes, size);
      if (!batch.empty) yield batch;
    }
    yield decoder.finish();
  } finally {
    await file.close();
  }
}
