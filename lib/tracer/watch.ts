import type { Batch } from '../model/batch';
import type { Submitted } from '../decode/queue-decoder';

/** The key of a tracer's method that takes a {@link Watcher}, and returns the way to stop. */
export const WATCH = Symbol.for('gpu-tracer.watch');

/** Hears what a subscriber does, and what batches do not tell. A tracer has one at most. */
export interface Watcher {
  /** Called by beginZone() and zone(), so in the async context of their caller. */
  begun(zone: number): void;
  /** Called while decoding, before the batch that holds the submission's zones. It must not call the tracer. */
  submission(submitted: Submitted): void;
  batch(batch: Batch): void;
}
