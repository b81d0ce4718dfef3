import { resolve } from 'node:path';
import { ProgressBar } from '../util/progress-bar';
import type { Batch } from '../model/batch';
import { OLDER_SUFFIX } from '../format/records';
import { lineUp } from './hosts';
import { readBatches, tracePieces } from './read-trace';

/** Hands every batch of `traces` to `take`, trace by trace, with a progress bar unless `quiet`. */
export async function readTraces(
  paths: readonly string[],
  take: (batch: Batch) => void,
  quiet = false,
): Promise<void> {
  // Reading a trace also reads its older half, so that must not be read a second time.
  const olderHalves = new Set(paths.map((path) => resolve(path + OLDER_SUFFIX)));
  const traces = paths.filter((path) => !olderHalves.has(resolve(path)));
  const progress = new ProgressBar('Reading', quiet);
  let current = -1;
  const readers = traces.map((trace) =>
    readBatches(
      trace,
      tracePieces(
        trace,
        (bytes, of) => current >= 0 && progress.update((current + bytes / of) / traces.length),
      ),
    ),
  );
  try {
    // Every trace's clock must be known before the first zone is placed, and a pipe can be read only once.
    const heads: Batch[][] = [];
    for (const reader of readers) heads.push(await readHead(reader));
    lineUp(
      heads.map(([{ catalog }]) => catalog),
      traces,
    );
    for (const reader of readers) {
      current++;
      for (const batch of heads.shift()!) take(batch);
      for await (const batch of reader) take(batch);
    }
  } finally {
    progress.clear();
    await Promise.all(readers.map((reader) => reader.return()));
  }
}

/** The batches up to the first that tells of a process. */
async function readHead(reader: AsyncGenerator<Batch, void>): Promise<Batch[]> {
  const batches = [];
  for (let next = await reader.next(); !next.done; next = await reader.next()) {
    batches.push(next.value);
    if (next.value.catalog.processes.length > 0) break;
  }
  return batches;
}
