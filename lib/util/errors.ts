/** The stable codes of {@link GpuTracerError}. docs/reference/errors.md explains each. */
export type ErrorCode =
  | 'ERR_INVALID_OPTION'
  | 'ERR_INVALID_ARGUMENT'
  | 'ERR_INVALID_HANDLE'
  | 'ERR_UNKNOWN_ZONE'
  | 'ERR_CLOSED'
  | 'ERR_UNSUPPORTED'
  | 'ERR_BUFFER_IN_FLIGHT'
  | 'ERR_TIMEOUT'
  | 'ERR_ABORTED'
  | 'ERR_DEVICE_LOST'
  | 'ERR_NO_LOADER'
  | 'ERR_NATIVE_LOAD'
  | 'ERR_OUTPUT'
  | 'ERR_TRACE_UNREADABLE'
  | 'ERR_TRACE_EMPTY'
  | 'ERR_TRACE_FOREIGN'
  | 'ERR_TRACE_VERSION'
  | 'ERR_EVENTS_UNREADABLE'
  | 'ERR_TRACY_LISTEN'
  | 'ERR_DISABLED'
  | 'ERR_NO_GPU_WORK'
  | 'ERR_ZONES_LOST'
  | 'ERR_WEBGPU'
  | 'ERR_WGSL'
  | 'ERR_CAPTURE'
  | 'ERR_REPLAY'
  | 'ERR_RESULTS'
  | 'ERR_USAGE'
  | 'ERR_CONFIG'
  | (string & {});

/** The class of the package's errors. Each has a stable `code`, and a message that names the cause and the fix. */
export class GpuTracerError extends Error {
  override readonly name = 'GpuTracerError';

  /**
   * Creates an error. Programs seldom need to: they catch these errors and test their `code`.
   *
   * @throws It never throws.
   * @example
   * import { GpuTracerError } from 'gpu-tracer';
   *
   * try {
   *   await tracer.flush({ timeoutMs: 100 });
   * } catch (error) {
   *   if (!(error instanceof GpuTracerError && error.code === 'ERR_TIMEOUT')) throw error;
   * }
   */
  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error
    ? String(error.message)
    : String(error);
}

/** Likewise, without a full stop, so that it can end a sentence. */
export const clauseOf = (error: unknown): string => messageOf(error).replace(/[.\s]*$/, '');
