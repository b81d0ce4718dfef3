// Viewers need the zones of a track in time order and properly nested. Those that are not go on further lanes.

import type { NameInfo, ProcessInfo, Track } from '../model/catalog';
import type { Kind } from '../format/records';

/** Past this many lanes side by side, a zone that fits none is left out and counted. */
export const MAX_LANES = 1024;

/** A zone, or the host's side of a window. Times count from `Timeline.originNs`. */
export interface Span {
  readonly name: NameInfo;
  readonly kind: Kind;
  readonly depth: number;
  readonly startNs: number;
  readonly endNs: number;
  readonly submitNs: number;
  readonly busyNs: number;
  readonly frame: number;
  readonly shared: boolean;
  /** The workgroup counts, as in "64x1x1". */
  readonly groups: string | undefined;
}

/** On a lane, spans begin in time order, and each lies wholly inside or wholly after those before it. */
export interface Lane {
  /** Unique in its timeline, from 1. */
  readonly id: number;
  readonly process: ProcessInfo;
  /** undefined on the host. */
  readonly track: Track | undefined;
  readonly name: string;
  /** Lanes of one track are shown in this order. */
  readonly rank: number;
}

export interface SpanSink {
  /** `level` counts the spans that are open around it on its lane. */
  begin(span: Span, lane: Lane, level: number): void;
  end?(span: Span, lane: Lane): void;
}

interface LaneState {
  readonly lane: Lane;
  readonly open: Span[];
  /** The time of its last event. */
  reachedNs: number;
}

/** Lays spans out on as few lanes as it can, and keeps nothing of a span that has ended. */
export class LaneSet {
  readonly #states: LaneState[] = [];

  constructor(
    private readonly sink: SpanSink,
    private readonly newLane: (index: number) => Lane,
  ) {}

  /** Takes spans sorted by their start, outer ones first. Returns how many it left out. */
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
        // Lying within another span is not enough: two that merely ran at once are not parent and child.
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
