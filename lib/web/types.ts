import type { GpuTracer, TracerOptions, WaitOptions } from '../tracer/types';

/** The option `webgpu` is `navigator.gpu` by default. */
export interface WebTracerOptions extends Pick<
  TracerOptions,
  | 'webgpu'
  | 'detail'
  | 'enabled'
  | 'names'
  | 'stacks'
  | 'overhead'
  | 'keep'
  | 'maxPendingZones'
  | 'maxRetainedZones'
> {
  /** The most memory that is kept for save(). Later work is left out of the saved trace, unless `keep` takes its place. Default: 64,000,000. */
  maxSavedBytes?: number;
}

export interface WebGpuTracer extends GpuTracer {
  /**
   * Waits for the work that has been submitted so far, and resolves to the whole trace since the tracer was created, or to what `keep` holds, as
   * the bytes of a .gputrace file. The zones stay for collect(), and tracing goes on. It also works after close().
   *
   * @throws {GpuTracerError} `ERR_TIMEOUT` if work is still executing after `timeoutMs`.
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
   * @example
   * import { createGpuTracer } from 'gpu-tracer/web';
   *
   * const tracer = createGpuTracer();
   * await runGpuWork();
   * const url = URL.createObjectURL(new Blob([await tracer.save()]));
   */
  save(options?: WaitOptions): Promise<Uint8Array<ArrayBuffer>>;
}
