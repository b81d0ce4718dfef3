import type { Visitor } from '../query/reading';

/** Turns a reading into one file, in bounded memory. */
export interface Exporter extends Visitor {
  /** Writes whatever is still buffered. Returns warnings about what the format could not show. */
  finish(): string[];
}
