import type { Batch } from '../query/batch';

/** Turns a stream of batches into one file, in bounded memory. */
export interface Exporter {
  add(batch: Batch): void;
  /** Writes whatever is still buffered. Returns warnings about what the format could not show. */
  finish(): string[];
}
