// Turns batches, whose zones are in the order in which they finished, into nested spans in start order, which viewers
// need.

import type { Batch } from '../query/batch';
import type { Mark, ProcessInfo, Track } from '../model/catalog';
import { UNSAMPLED_SUBMIT } from '../model/display-names';
import { Kind } from '../format/records';
import { forEachTimedZone, type ZoneRow } from '../query/zone-row';
import { LazyMap } from '../util/lazy-map';
import { HostLanes } from './host-lanes';
import {
  hostSpanOf,
  type Lane,
  LaneSet,
  type LaneThread,
  MAX_LANES,
  type Span,
  type SpanSink,
} from './lanes';
import { type CounterSink, MetricCounters } from './metric-counters';

/**
 * A window finishes long after the windows inside it, so each depth gets its own lanes. Windows deeper than this
 * share the last depth's.
 */
const WINDOW_DEPTHS = 16;

export interface TimelineSink extends SpanSink, CounterSink {
  /** Whether it wants lanes for what each thread did. */
  readonly showsThreads?: boolean;
  /** Whether it wants a span under each sampled function for the line that ran, if that is not the function's first. */
  readonly showsLines?: boolean;
  /** Called before the first span on a lane. */
  lane(lane: Lane): void;
  /** Called just before `begin` for the first span of each submission. */
  submit?(span: Span, lane: Lane): void;
  frame?(process: ProcessInfo, timeNs: number): void;
}

/** A set of lanes, and the spans of the current batch that are waiting to be placed on them. */
interface Group {
  readonly lanes: LaneSet;
  readonly waiting: Span[];
}

/**
 * The groups of one queue, or of one process's host spans: one for each depth of window, and then one for all other
 * zones.
 */
type Groups = (Group | undefined)[];

/**
 * Sorts by start time. On a tie a submission comes first, so that it keeps the first lane when a zone spans two
 * submissions.
 */
function drawingOrder(a: Span, b: Span): number {
  return (
    a.startNs - b.startNs ||
    Number(b.kind === Kind.Submit) - Number(a.kind === Kind.Submit) ||
    a.depth - b.depth ||
    a.endNs - b.endNs
  );
}

/** Builds one timeline from the batches of any number of traces. It keeps no zone of a batch once `add` returns. */
export class Timeline {
  /** The hrtime from which every time handed to the sink counts. Set by the first batch that has a process. */
  originNs = 0n;
  /**
   * The clock shift that was applied to the first trace. Events that are merged with that trace need the same shift.
   */
  firstShiftNs = 0n;

  #hasOrigin = false;
  #laneCount = 0;
  #omitted = 0;
  readonly #groups = new LazyMap<Track | ProcessInfo, Groups>(() => []);
  readonly #filled: Group[] = [];

  readonly #hostLanes: HostLanes;
  readonly #metrics: MetricCounters;

  constructor(private readonly sink: TimelineSink) {
    this.#hostLanes = new HostLanes(sink, (process, name, rank, thread) =>
      this.#newLane(process, undefined, name, rank, thread),
    );
    this.#metrics = new MetricCounters(sink);
  }

  add(batch: Batch): void {
    const { catalog } = batch;
    if (catalog.processes.length === 0) return;
    if (!this.#hasOrigin) [this.originNs, this.firstShiftNs] = [catalog.placedNs, catalog.shiftNs];
    this.#hasOrigin = true;
    const shiftNs = Number(catalog.placedNs - this.originNs);

    for (const mark of batch.marks) this.#addMark(mark, shiftNs);
    this.#metrics.add(
      catalog,
      batch.marks.filter((mark) => mark.type === 'gpuMetrics'),
      shiftNs,
    );
    if (this.sink.showsThreads) {
      const spans = batch.marks.filter((mark) => mark.type === 'hostSpan');
      this.#omitted += this.#hostLanes.place(spans, shiftNs);
    }
    forEachTimedZone(batch, (zone) => this.#addZone(zone, shiftNs));
    for (const { lanes, waiting } of this.#filled.splice(0)) {
      this.#omitted += lanes.place(waiting.sort(drawingOrder));
      waiting.length = 0;
    }
  }

  /** Call it after the last batch. */
  finish(): void {
    this.#metrics.finish();
  }

  /** Warnings about zones that the timeline had to leave out. */
  warnings(): string[] {
    if (this.#omitted === 0) return [];
    return [
      `${this.#omitted} zones are left off the timeline, because more than ${MAX_LANES} overlapped on one ` +
        'queue. The table and the CSV have them all.',
    ];
  }

  #addMark(mark: Mark, shiftNs: number): void {
    const timeNs = mark.timeNs + shiftNs;
    if (mark.type === 'frame') this.sink.frame?.(mark.process, timeNs);
    else if (mark.type === 'counter') this.sink.counter(mark.counter, timeNs, mark.value);
    else if (mark.type === 'window') {
      const span = hostSpanOf(mark.name, timeNs, Math.max(timeNs, mark.endNs + shiftNs), mark.depth);
      this.#waiting(mark.process, undefined, Math.min(mark.depth, WINDOW_DEPTHS - 1)).push(span);
    }
  }

  #addZone(zone: ZoneRow, shiftNs: number): void {
    const { track, depth } = zone;
    // A window that held no GPU work is on no queue. Only its host span is drawn, which comes from its mark.
    if (!track.queue) return;
    this.#waiting(
      track.process,
      track,
      zone.isWindow ? Math.min(depth, WINDOW_DEPTHS - 1) : WINDOW_DEPTHS,
    ).push({
      name: zone.holdsUnsampled ? UNSAMPLED_SUBMIT : zone.name,
      enclosing: zone.enclosing,
      caller: zone.stack?.caller,
      kind: zone.kind,
      depth,
      startNs: zone.startNs + shiftNs,
      endNs: zone.endNs + shiftNs,
      submitNs: zone.submitNs + shiftNs,
      busyNs: zone.busyNs,
      frame: zone.frame,
      shared: zone.isShared,
      groups: zone.groupsText,
      bytes: zone.bytes || undefined,
      columns: zone.columns,
      row: zone.row,
    });
  }

  #waiting(process: ProcessInfo, track: Track | undefined, slot: number): Span[] {
    const group = (this.#groups.of(track ?? process)[slot] ??= this.#newGroup(process, track, slot));
    if (group.waiting.length === 0) this.#filled.push(group);
    return group.waiting;
  }

  #newGroup(process: ProcessInfo, track: Track | undefined, slot: number): Group {
    const isWork = slot === WINDOW_DEPTHS;
    const newLane = (index: number): Lane => {
      const name = [
        track?.queue?.name ?? 'host',
        isWork ? (track?.cost.sampled ? ', sampled' : track?.queue?.roundingNs ? ', rounded' : '') : ' zones',
      ]
        .concat(!isWork && slot > 0 ? `, depth ${slot}` : '', index > 0 ? `, lane ${index + 1}` : '')
        .join('');
      return this.#newLane(process, track, name, slot * MAX_LANES + index);
    };
    return { lanes: new LaneSet(isWork ? announcingSubmits(this.sink) : this.sink, newLane), waiting: [] };
  }

  #newLane(
    process: ProcessInfo,
    track: Track | undefined,
    name: string,
    rank: number,
    thread?: LaneThread,
  ): Lane {
    const lane = { id: ++this.#laneCount, process, track, name, rank, thread };
    this.sink.lane(lane);
    return lane;
  }
}

/**
 * Wraps a sink so that its `submit` is called for each submission. Submit times on a queue only rise, so a later time
 * marks a new submission.
 */
function announcingSubmits(sink: TimelineSink): SpanSink {
  if (!sink.submit) return sink;
  let submitNs = -Infinity;
  return {
    begin(span, lane, level) {
      if (span.submitNs > submitNs) {
        submitNs = span.submitNs;
        sink.submit!(span, lane);
      }
      sink.begin(span, lane, level);
    },
    end: (span, lane) => sink.end?.(span, lane),
  };
}
