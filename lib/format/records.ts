// The numbers of the trace format, which docs/reference/trace-format.md specifies. native/trace/format.h has the same for C++,
// and test/format/mirrors.test.js fails if the two differ.

/** The version that is written. version1.ts upgrades the records of the one before. */
export const FORMAT_VERSION = 2;

/** Starts each chunk of a file: what one process appended in one write. */
export const CHUNK_MAGIC = 'GPUTRACE';
export const CHUNK_HEADER_BYTES = 24;

/** Type (1), payload length (3), checksum (4). */
export const RECORD_HEADER_BYTES = 8;
/** The most that a length of 3 bytes can describe. */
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
  UntimedWork = 17,
  Skipped = 18,
  /** Like a submission, but more of its events follow in a further record. */
  SubmissionPart = 19,
  Kernel = 20,
  Thread = 21,
  StackFrame = 22,
  HostSpan = 23,
  Submitter = 24,
  Outstanding = 25,
  CpuTime = 26,
  GpuMetrics = 27,
  Snapshot = 28,
}

/** How an attribute's value is encoded. A reader needs only this to skip an attribute that it does not know. */
export const enum AttributeType {
  Unsigned,
  Signed,
  Float64,
  Uint64,
  Text,
  /** This type, and the two numbers after it that have no meaning yet, are a length and that many bytes. */
  Bytes,
}

/** An attribute starts with one number: its key, shifted left by this many bits, plus its type. */
export const ATTRIBUTE_TYPE_BITS = 3;

export const enum AttributeKey {
  /** The attribute has no number. Its name comes before its value, as text. */
  Named,
  UntimedReason,
  Stack,
  Bytes,
  Kernel,
  Api,
  FrameSource,
  Queue,
  Kind,
  Name,
  Time,
  EncodedWork,
  Activity,
  Async,
  Line,
  Overlaps,
  TimestampCost,
  WhyNoTimestampCost,
  Timestamps,
  LostOverlap,
  MostLostOverlap,
  HostTime,
  BackgroundTime,
  Chance,
  Rounding,
  UnseenWork,
  MostUnseen,
  Owner,
  StillRunning,
  Finished,
  GpuTime,
  LibraryTime,
  WhyNoSamples,
  Action = 40,
  Object,
  Label,
  Site,
  Content,
  Check,
  AliveBytes,
  Draws,
  Resumes,
  Overtaken,
}

/** How many keys this release knows. */
export const ATTRIBUTE_KEYS = AttributeKey.Overtaken + 1;

/** What a thread was doing in a host span. A copy has Upload or Readback if it moves data from or to the host. */
export const enum Activity {
  Other,
  Submit,
  Compile,
  Wait,
  Readback,
  Upload,
  Allocate,
  Display,
  // These four come from a sampling profiler, so their times are estimates.
  Script,
  GarbageCollection,
  Idle,
  Runtime,
  /** The tracer's own work on a thread of the program. */
  Tracer,
  /** Putting commands into a command buffer, or work into a graph. */
  Record,
}

/** What the call of a host span did with an object of the program. */
export const enum Action {
  Create,
  /** Without an object, it is the device that was destroyed. */
  Destroy,
  /** The garbage collector took an object that had not been destroyed. */
  Collect,
  Write,
  Read,
  Wait,
  Submit,
  /** A pipeline was dispatched for the first time. */
  Launch,
  /** A render pass ended. */
  Draw,
  /** An object gave up its storage, and was given another. The two come as a pair. */
  Release,
  Reserve,
  /** A question that may have waited for the driver. Only those that took time have a span, so they are not counted. */
  Ask,
  /** A render pass held many draws of one geometry and material. */
  Repeat,
}

export const enum ObjectKind {
  Buffer,
  Texture,
  Module,
  Pipeline,
  BindGroup,
  Renderbuffer,
}

/** How two uploads compare that have the same fingerprint. */
export const enum Check {
  Same,
  Differs,
}

/** What marked the end of a frame. An entry's index is its number in a record. */
export const FRAME_SOURCES = ['unknown', 'program', 'present', 'animation'] as const;

/** Why a trace file leaves work out: it came before the delay, after the duration, or past the size limit. */
export const enum SkipReason {
  Early,
  Late,
  Full,
}

/** `run --keep newest` writes two files. The older has this added to the path of the trace. */
export const OLDER_SUFFIX = '.older';

/** A size limit leaves this much room for the chunk that marks the end of a run. */
export const END_OF_RUN_BYTES = 128;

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

/** The least and the most that the option `overhead` may be, in per cent. */
export const OVERHEAD_RANGE = [0.01, 100] as const;

/** The limit of `run` and `compare`, unless they are given one. */
export const DEFAULT_OVERHEAD = 5;

/** By default, they time a program in full for at least this long. */
export const FULL_START_NS = 1e9;

/** Of a gap between submissions, this much counts as time in which the program is active. */
export const LONGEST_ACTIVE_GAP_NS = 10e6;

/** The core library takes a limit on the overhead in millionths, and 0 for none. */
export function toPpm(percent = 0): number {
  return Math.round(percent * 1e4);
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

/** Coarsest first; a level's index is its number in a record. */
export const DETAILS = ['zones', 'submit', 'barrier', 'dispatch', 'draw'] as const;

export const RESET_METHODS = ['host', 'command', 'unsupported'] as const;

/** The bits of the first byte of an event in a submission. */
export const enum EventBits {
  Kind = 0x0f,
  End = 0x10,
  /** The ticks since the timed event before follow. Without them, the event has the same time as that one. */
  Delta = 0x20,
  Groups = 0x40,
  /** The event ends with a length, and that many bytes of attributes. */
  Attributes = 0x80,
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
  // The decoder finds these three by itself. They are never written.
  Wrapped,
  NoPeriod,
  Unpaired,
  Tiled,
  // The decoder finds this by itself.
  UnknownKind,
  /** Such a zone is counted, and is not among the dropped ones. */
  NotSampled,
  OnlyPasses,
  OwnTimestamps,
  NoQueries,
  EncodedEarlier,
  DroppedByDriver,
  OtherProfiler,
  UnknownLaunch,
  /** The decoder finds this by itself. */
  OutOfOrder,
  TooManyPasses,
  UntracedDevice,
  NoRecord,
  NoTimer,
  Disjoint,
  ContextLost,
}

/** The most names that one process may define. The decoder treats a higher id as damage. */
export const MAX_NAMES = 65_536;
export const MAX_TEXT_BYTES = 4096;
