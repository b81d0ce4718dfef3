import type { Batch } from '../query/batch';
import type { DeviceInfo } from '../model/catalog';

/**
 * The key of the tracer's method that resolves to a {@link BenchmarkAccess}, once earlier benchmarks and earlier GPU
 * work have finished.
 */
export const ACQUIRE_FOR_BENCHMARK = Symbol.for('gpu-tracer.lease');

/** Exclusive access to a tracer's zones and detail, for one benchmark at a time. */
export interface BenchmarkAccess {
  /** True if the tracer sees every submission, and false with the option `vulkan`. */
  readonly attached: boolean;
  /** From now on, batches go to `listener` and are not kept for collect(). */
  divert(listener: (batch: Batch) => void): void;
  /**
   * Sets the detail until release(): true for `submit`, false for `dispatch`. It has no effect on a tracer with the
   * option `vulkan`.
   */
  coarsen(coarse: boolean): void;
  flush(): Promise<void>;
  devices(): readonly DeviceInfo[];
  /** Restores the tracer's detail and collect(), and lets the next benchmark start. */
  release(): void;
}
