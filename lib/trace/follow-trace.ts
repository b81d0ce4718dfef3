import { open } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import type { Batch } from './batch';
import { FileDecoder } from './file-decoder';
import { READ_BYTES } from './read-trace';

const POLL_MS = 20;

/**
 * Streams a trace file from its start while programs still append to it. Once `hasEnded()`, it reads what
 * is left and stops. Of a file that stayed empty it yields nothing.
 */
export async function* followBatches(path: string, hasEnded: () => boolean): AsyncGenerator<Batch, void> {
  const file = await open(path);
  try {
    const decoder = new FileDecoder(path);
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    let bytes = 0;
    for (;;) {
      // Noted before the read: the last bytes may land between an empty read and the end.
      const hadEnded = hasEnded();
      const { bytesRead } = await file.read(buffer, 0, READ_BYTES, bytes);
      if (bytesRead > 0) {
        bytes += bytesRead;
        const batch = decoder.push(buffer.subarray(0, bytesRead));
        if (!batch.empty) yield batch;
      } else if (hadEnded) {
        break;
      } else {
        await setTimeout(POLL_MS);
      }
    }
    if (bytes > 0) yield decoder.finish();
  } finally {
    await file.close();
  }
}
