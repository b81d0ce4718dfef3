import { ProgressBar } from '../outputs/progress-bar';
import type { Batch } from '../trace/batch';
import { readBatches } from '../trace/read-trace';

/** Hands every batch of `traces` to `take`, with a progress bar unless `quiet`. */
export async function readTraces(
  traces: readonly string[],
  take: (batch: Batch) => void,
  quiet = false,
): Promise<void> {
  const progress = new ProgressBar('Reading', quiet);
  try {
    for (const [index, trace] of traces.entries()) {
      const onProgress = (bytes: number, of: number): void =>
        progress.update((index + bytes / of) / traces.length);
      for await (const batch of readBatches(trace, onProgress)) take(batch);
    }
  } finally {
    progress.clear();
  }
}
