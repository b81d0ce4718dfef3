import { open } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import type { Batch } from '../query/batch';
import { FileDecoder, type RecordListener } from './file-decoder';
import { OLDER_SUFFIX } from '../format/records';
import { READ_BYTES } from './file-input';
import { isAt } from './ring-files';

const POLL_MS = 20;

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

/**
 * Streams a trace file from its start while programs still append to it. If the trace keeps the newest work, it
 * follows from each file to the next. Once `hasEnded()`, it reads what is left and stops. It yields nothing for a
 * file that stays empty.
 */
export async function* followBatches(
  path: string,
  hasEnded: () => boolean,
  onRecord?: RecordListener,
): AsyncGenerator<Batch, void> {
  let file = await open(path);
  try {
    const decoder = new FileDecoder(path, onRecord);
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    let isEmpty = true;
    for (;;) {
      // Check these before the read, because the last bytes may arrive between an empty read and the end or the
      // rename.
      const hadEnded = hasEnded();
      const wasReplaced = (await isAt(file, path)) === false;
      const { bytesRead } = await file.read(buffer, 0, READ_BYTES, null);
      if (bytesRead > 0) {
        isEmpty = false;
        const batch = decoder.push(buffer.subarray(0, bytesRead));
        yield batch;
      } else if (wasReplaced) {
        const next = await open(path).catch(unlessMissing);
        if (!next) continue;
        const older = await isAt(file, path + OLDER_SUFFIX);
        await file.close();
        file = next;
        // If there is no older half, `run` has joined the two, and the new file holds only what has been read
        // already.
        if (older === undefined) break;
        if (!older) decoder.skipGap('The live output fell behind, and missed some work. Raise --max-size.');
      } else if (hadEnded) {
        break;
      } else {
        await setTimeout(POLL_MS);
      }
    }
    if (!isEmpty) yield decoder.finish();
  } finally {
    await file.close();
  }
}
