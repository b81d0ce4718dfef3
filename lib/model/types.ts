import type { DETAILS, KINDS, RESET_METHODS } from '../format/records';

/**
 * Each level adds to the one before it.
 * zones: only the program's own. submit: each submission. barrier: each stretch of work between the
 * program's own barriers, so that work still overlaps. dispatch: each dispatch, copy, render pass and
 * debug label. draw: each draw.
 */
export type Detail = (typeof DETAILS)[number];

export interface SourceLocation {
  file: string;
  line: number;
  function?: string;
}

/** JSON.stringify works on it; the bigints become decimal strings. */
export interface Zone {
  /** For the program's own zones, what beginZone returned; repeated for each queue and each resubmission. */
  id: number;
  /** From the recording or the async context of zone(), never guessed from overlap. */
  parentId: number | null;
  name: string;
  /** Later releases may add kinds. */
  kind: (typeof KINDS)[number] | (string & {});
  pid: number;
  /** The queue's name, unique in its process; null for a window that held no GPU work. */
  queue: string | null;
  depth: number;
  /** How many frame marks came before its submit. */
  frame: number;
  /** All three on the clock of process.hrtime.bigint(). */
  submitNs: bigint;
  startNs: bigint;
  endNs: bigint;
  durationNs: number;
  /** durationNs less the time in which the queue sat idle between submissions. */
  busyNs: number;
  /** A window whose work also lies in an unrelated window, as with concurrent requests. Such times do not add up. */
  shared: boolean;
  source?: SourceLocation;
  groups?: [number, number, number];
}

/** One row for each name and kind, largest total first. Times are busyNs; `count` counts Zones. */
export interface ZoneSummary {
  name: string;
  kind: Zone['kind'];
  count: number;
  totalNs: number;
  /** totalNs less the time of the zones inside. */
  selfNs: number;
  meanNs: number;
  medianNs: number;
  p95Ns: number;
  minNs: number;
  maxNs: number;
}

/**
 * Zones in the order in which they finished on each queue, so children come before their parent.
 * Stored in columns, and valid for as long as it is held. A Zone object is made only when it is asked for.
 */
export interface ZoneBatch extends Iterable<Zone> {
  readonly length: number;
  /** Zones that could not be timed since the batch before. */
  readonly dropped: number;
  /** Zones that were timed, but pushed out by maxRetainedZones before this collect. */
  readonly evicted: number;
  /** From readTrace: false on the last batch of a file that was cut short or damaged. */
  readonly complete: boolean;
  /** The warnings that arose since the batch before. */
  readonly warnings: readonly string[];
  summary(): ZoneSummary[];
}

export interface QueueStats {
  name: string;
  device: string;
  reset: (typeof RESET_METHODS)[number];
  clock: 'calibrated' | 'estimated';
  /** A bound on the error of startNs and endNs. */
  clockErrorNs: number;
}
