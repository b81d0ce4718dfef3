import { resolve } from 'node:path';
import { ProgressBar } from '../util/progress-bar';
import type { Batch } from '../query/batch';
import { RepeatedWork } from '../query/repeated-work';
import { OLDER_SUFFIX } from '../format/records';
import type { Pieces } from './file-input';
import { lineUp } from './hosts';
import { readBatches, tracePieces } from './read-trace';

/** A trace to read. If `pieces` is given, `name` is only for messages, and otherwise it is the path. */
export interface TraceInput {
  readonly name: string;
  readonly pieces?: () => Pieces;
}

/** Yields every batch of the traces, trace by trace. `zoneName` is given if only the runs of those zones will be used. */
export async function* readTraces(
  inputs: readonly TraceInput[],
  showsProgress: boolean,
  zoneName?: string,
): AsyncGenerator<Batch, void> {
  // Reading a trace also reads its older half, so that must not be read a second time.
  const olderHalves = new Set(inputs.map(({ name }) => resolve(name + OLDER_SUFFIX)));
  const traces = inputs.filter(({ name }) => !olderHalves.has(resolve(name)));
  const progress = new ProgressBar('Reading', !showsProgress);
  let current = -1;
  const onProgress = (bytes: number, of: number): unknown =>
    current >= 0 && progress.update((current + bytes / of) / traces.length);
  const readers = traces.map(({ name, pieces }) =>
    readBatches(name, pieces?.() ?? tracePieces(name, onProgress)),
  );
  try {
    // Every trace's clock must be known before the first zone is placed, and a pipe can be read only once.
    const heads: Batch[][] = [];
    for (const reader of readers) heads.push(await readHead(reader));
    lineUp(
      heads.map(([{ catalog }]) => catalog),
      traces.map(({ name }) => name),
    );
    const repeats = traces.length > 1 ? new RepeatedWork(zoneName) : undefined;
    for (const reader of readers) {
      current++;
      for (const batch of heads.shift()!) yield repeats?.apply(batch) ?? batch;
      for await (const batch of reader) yield repeats?.apply(batch) ?? batch;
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
