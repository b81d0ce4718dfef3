import type { Report } from '../analysis/overview';
import type { Batch } from '../model/batch';

/** Turns a stream of batches into one file, in bounded memory. */
export interface Exporter {
  add(batch: Batch): void;
  /** An exporter that makes a report of its batches offers it here, so that nobody has to make it again. */
  report?(): Report;
  /** Writes whatever is still buffered. Returns warnings about what the format could not show. */
  finish(): string[];
}
