// The limits of a flight recorder, and their defaults for tracers and for `run` alike.

export const DEFAULT_KEPT_BYTES = 16e6;
export const DEFAULT_FOLDER = 'gpu-traces';
export const DEFAULT_MAX_FILES = 10;
export const DEFAULT_INTERVAL_MS = 60_000;

export interface KeepLimits {
  readonly bytes: number;
  /** It may be Infinity. */
  readonly ns: number;
}
