// The record stream, as native/core/records.h writes it and docs/trace-format.md specifies it.

export const FORMAT_VERSION = 1;

/** Starts each chunk of a file: what one process appended in one write. */
export const CHUNK_MAGIC = 'GPUTRACE';
export const CHUNK_HEADER_BYTES = 24;

/** Type (1), payload length (3), checksum (4). */
export const RECORD_HEADER_BYTES = 8;
/** All that the length's width allows. */
export const MAX_RECORD_BYTES = RECORD_HEADER_BYTES + 2 ** 24;

export const enum RecordType {
  Process = 1,
  Device = 2,
  Queue = 3,
  Name = 4,
  Clock = 5,
  Submission = 6,
  QueueLabel = 7,
  WindowBegin = 8,
  WindowEnd = 9,
  Frame = 10,
  Warning = 11,
  Evicted = 12,
  End = 13,
  Counter = 14,
  CounterSample = 15,
  Segment = 16,
  Dropped = 17,
  Skipped = 18,
  /** As a submission, of which more events follow in a further record. */
  SubmissionPart = 19,
}

/** Why a trace file leaves work out: it came before the delay, after the duration, or past the size limit. */
export const enum SkipReason {
  Early,
  Late,
  Full,
}

/** Added to the path of a trace that keeps the newest, it names the older half. */
export const OLDER_SUFFIX = '.older';

/** In the order of counters::Metric. */
export const COUNTERS = [
  'utilization',
  'memory',
  'temperature',
  'power',
  'energy',
  'clock',
  'memoryClock',
  'fan',
  'throttling',
] as const;
export type Counter = (typeof COUNTERS)[number];

export function counterMask(counters: readonly Counter[]): number {
  return counters.reduce((mask, name) => mask | (1 << COUNTERS.indexOf(name)), 0);
}

export const enum Kind {
  Zone,
  Submit,
  Barrier,
  Label,
  Dispatch,
  Copy,
  RenderPass,
  Draw,
}

/** Indexed by {@link Kind}. */
export const KINDS = [
  'zone',
  'submit',
  'barrier',
  'label',
  'dispatch',
  'copy',
  'renderPass',
  'draw',
] as const;

/** Coarsest first; a level's index is its number in the stream. */
export const DETAILS = ['zones', 'submit', 'barrier', 'dispatch', 'draw'] as const;

export const RESET_METHODS = ['host', 'command', 'unsupported'] as const;

/** The bits of the first byte of an event in a submission. */
export const enum EventBits {
  Kind = 0x07,
  End = 0x08,
  /** A tick delta follows. Without it the event shares the time of the one before. */
  Delta = 0x10,
  /** A {@link DropReason} follows. */
  Untimed = 0x20,
  Groups = 0x40,
}

export const enum DropReason {
  None,
  Limit,
  Simultaneous,
  NoResources,
  Placement,
  UnsupportedQueue,
  Protected,
  Unfinished,
  Overwritten,
  Impossible,
  // These three are the decoder's own, which no stream holds.
  Wrapped,
  NoPeriod,
  Unpaired,
  Tiled,
}

/** What one process may define. The decoder takes more for damage, which bounds its memory. */
export const MAX_NAMES = 65_536;
export const MAX_TEXT_BYTES = 4096;
