import type { Batch } from '../model/batch';
import type { DeviceInfo } from '../model/catalog';
import type { Detail } from '../model/types';

/** The key of a tracer's method that resolves to a {@link Lease}, once earlier leases and earlier work are done. */
export const LEASE = Symbol.for('gpu-tracer.lease');

/** A benchmark's sole use of a tracer. */
export interface Lease {
  readonly attached: boolean;
  /** From now on, batches go here and not to collect(). */
  divert(listener: (batch: Batch) => void): void;
  /** Changes the detail until release(). It has no effect on a tracer with the option `vulkan`. */
  setDetail(detail: Detail): void;
  flush(): Promise<void>;
  devices(): readonly DeviceInfo[];
  /** Puts the tracer back as it was. */
  release(): void;
}
