// The entry point `gpu-tracer/otel`. No other part of the package loads this folder or @opentelemetry/api.

import '../util/check-bundle';
import { type MeterProvider, metrics, trace, type TracerProvider } from '@opentelemetry/api';
import { checkKeys, invalidOption } from '../util/check-arguments';
import { checkTracer } from '../tracer/check-tracer';
import type { GpuTracer } from '../tracer/types';
import { OBSERVE } from '../tracer/observer';
import { TelemetryRecorder } from './telemetry-recorder';
import { Metrics } from './metrics';

const SCOPE = 'gpu-tracer';

export interface InstrumentOptions {
  /** The provider that receives the spans. Default: the global one. */
  tracerProvider?: TracerProvider;
  /** The provider that receives the metrics. Default: the global one at the time of the call. */
  meterProvider?: MeterProvider;
}

/**
 * Sends a tracer's zones to OpenTelemetry. From now on, each of the program's own zones becomes a span, whose parent
 * is the span that was active when the zone began, and GPU time is recorded in metrics. Returns a function that stops
 * this, as closing the tracer also does. With a disabled tracer it does nothing.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `tracer` is not a tracer, is already instrumented, or comes
 *   from another version of the package.
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
 * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
 * @example
 * import { instrument } from 'gpu-tracer/otel';
 *
 * const stop = instrument(tracer);
 * await tracer.zone('inference', runGpuWork);
 * await tracer.flush();
 * stop();
 */
export function instrument(tracer: GpuTracer, options: InstrumentOptions = {}): () => void {
  const enabled = checkTracer(tracer);
  checkKeys('', options, ['tracerProvider', 'meterProvider']);
  const { tracerProvider = trace.getTracerProvider(), meterProvider = metrics.getMeterProvider() } = options;
  if (typeof tracerProvider?.getTracer !== 'function')
    throw invalidOption('tracerProvider', tracerProvider, "OpenTelemetry's TracerProvider");
  if (typeof meterProvider?.getMeter !== 'function')
    throw invalidOption('meterProvider', meterProvider, "OpenTelemetry's MeterProvider");

  if (!enabled) return () => {};
  const recorder = new TelemetryRecorder(
    tracerProvider.getTracer(SCOPE),
    new Metrics(meterProvider.getMeter(SCOPE)),
  );
  return enabled[OBSERVE](recorder);
}
