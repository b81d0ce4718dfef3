import type { Batch } from '../model/batch';

/** Turns a stream of batches into one file, in bounded memory. */
export interface Exporter {
  add(batch: Batch): void;
  /** Writes the rest. Returns warnings of its own. */
  finish(): string[];
}
