import type { Batch } from '../query/batch';
import type { Submitted } from '../decode/queue-decoder';

/** The key of the tracer's method that installs a {@link TracerObserver}, and returns a function that removes it. */
export const OBSERVE = Symbol.for('gpu-tracer.observe');

/**
 * Receives a tracer's batches, and the events that batches do not show. gpu-tracer/otel uses it. A tracer has at most
 * one.
 */
export interface TracerObserver {
  /** Called from beginZone() and zone(), and therefore in the async context of their caller. */
  onZoneBegin(zone: number, isWindow: boolean): void;
  /** Called during decoding, before the batch that holds the submission's zones. It must not call the tracer. */
  onSubmission(submitted: Submitted): void;
  /** `fileOf` gives the file that a trigger saves for a slow zone. */
  onBatch(batch: Batch, fileOf: (zone: number) => string | undefined): void;
  /** Called in the async context of the code that ends a window for which a trigger saves this file. */
  onSlowWindow(file: string): void;
}
