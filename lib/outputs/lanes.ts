// Assigns spans to lanes. Viewers need the spans of a track to be in time order and properly nested, so a span that
// would break either rule goes on another lane of the same track.

import type { NameInfo, ProcessInfo, ThreadInfo, Track } from '../model/catalog';
import type { Columns } from '../model/columns';
import type { Launch } from '../model/launch';
import { Kind } from '../format/records';

/** A span that fits on none of this many lanes is left out, and counted for a warning. */
export const MAX_LANES = 1024;

/**
 * A zone on the GPU, the time on the host from beginZone() to endZone() of a window, or something that a thread did.
 * Times count from `Timeline.originNs`.
 */
export interface Span extends Launch {
  readonly kind: Kind;
  readonly depth: number;
  readonly startNs: number;
  endNs: number;
  readonly submitNs: number;
  busyNs: number;
  readonly frame: number;
  readonly shared: boolean;
  /** The workgroup counts, as in "64x1x1". */
  readonly groups: string | undefined;
  /** How many bytes a copy moved. */
  readonly bytes?: number;
  /** For a call, the label of its object. */
  readonly label?: NameInfo;
  /** Only what a thread did has these. Those that are undefined are not shown. */
  readonly hostArgs?: Record<string, string | number | boolean | undefined>;
  /** Only a zone on the GPU has these: its place in the batch that is being added. */
  readonly columns?: Columns;
  readonly row?: number;
}

/** A span on the host. */
export function hostSpanOf(name: NameInfo, startNs: number, endNs: number, depth: number): Span {
  const times = { startNs, endNs, submitNs: startNs, busyNs: endNs - startNs };
  return {
    name,
    enclosing: undefined,
    caller: undefined,
    kind: Kind.Zone,
    depth,
    ...times,
    frame: 0,
    shared: false,
    groups: undefined,
  };
}

/** The thread that a lane belongs to, and which of its spans the lane has. */
export interface LaneThread {
  readonly info: ThreadInfo;
  readonly shows: 'calls' | 'promises' | 'samples';
}

/** A sequence of spans that begin in time order. Each lies either wholly inside or wholly after each earlier one. */
export interface Lane {
  /** Unique within a timeline, and counted from 1. */
  readonly id: number;
  readonly process: ProcessInfo;
  /** Undefined for a lane of host spans. */
  readonly track: Track | undefined;
  readonly thread?: LaneThread;
  readonly name: string;
  /** Lanes of one track are shown in this order. */
  readonly rank: number;
}

export interface SpanSink {
  /** `level` is the number of spans that are open around this one on its lane. */
  begin(span: Span, lane: Lane, level: number): void;
  end?(span: Span, lane: Lane): void;
}

interface LaneState {
  readonly lane: Lane;
  readonly open: Span[];
  /** The time of the latest begin or end on the lane. */
  reachedNs: number;
}

/** Places each span on the first lane where it fits. It keeps nothing of a span that has ended. */
export class LaneSet {
  readonly #states: LaneState[] = [];

  constructor(
    private readonly sink: SpanSink,
    private readonly newLane: (index: number) => Lane,
  ) {}

  /** Takes spans that are sorted by start time, with outer ones first. Returns how many did not fit on any lane. */
  place(spans: readonly Span[]): number {
    let omitted = 0;
    for (const span of spans) {
      const state = this.#laneFor(span);
      if (!state) {
        omitted++;
        continue;
      }
      this.sink.begin(span, state.lane, state.open.length);
      state.open.push(span);
      state.reachedNs = span.startNs;
    }
    for (const state of this.#states) {
      while (state.open.length > 0) this.#close(state);
    }
    return omitted;
  }

  #laneFor(span: Span): LaneState | undefined {
    for (const state of this.#states) {
      if (span.startNs < state.reachedNs) continue;
      const { open } = state;
      for (;;) {
        if (open.length === 0) return state;
        const outer = open[open.length - 1];
        // The span must also be deeper than the outer one. Two spans that merely executed at the same time are not
        // parent and child.
        if (span.depth > outer.depth && span.endNs <= outer.endNs) return state;
        if (outer.endNs > span.startNs) break;
        this.#close(state);
      }
    }
    if (this.#states.length === MAX_LANES) return undefined;
    const state = { lane: this.newLane(this.#states.length), open: [], reachedNs: -Infinity };
    this.#states.push(state);
    return state;
  }

  #close(state: LaneState): void {
    const span = state.open.pop()!;
    state.reachedNs = span.endNs;
    this.sink.end?.(span, state.lane);
  }
}
