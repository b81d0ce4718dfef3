import { GpuTracerError } from '../util/errors';
import type { Batch } from '../model/batch';
import type { Submitted } from '../decode/queue-decoder';

/**
 * The key of the tracer's method that installs a {@link TracerObserver}. The method returns a function that removes
 * it. An observer reads the decoder's own state, so change the key's number whenever that changes.
 */
export const OBSERVE = Symbol.for('gpu-tracer.observe.4');

/** The key that the first release calls. It takes a tracer without it for a disabled one, and would stay silent. */
export const OBSERVE_IN_FIRST_RELEASE = Symbol.for('gpu-tracer.watch');

export function otherVersionError(): GpuTracerError {
  return new GpuTracerError(
    'ERR_INVALID_ARGUMENT',
    'tracer comes from another version of gpu-tracer than gpu-tracer/otel does. Install only one version.',
  );
}

/**
 * Receives a tracer's batches, and the events that batches do not show. gpu-tracer/otel uses it. A tracer has at most
 * one.
 */
export interface TracerObserver {
  /** Called from beginZone() and zone(), and therefore in the async context of their caller. */
  onZoneBegin(zone: number, isWindow: boolean): void;
  /** Called during decoding, before the batch that holds the submission's zones. It must not call the tracer. */
  onSubmission(submitted: Submitted): void;
  onBatch(batch: Batch): void;
}
