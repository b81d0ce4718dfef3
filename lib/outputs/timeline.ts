// Turns batches, whose zones come in the order in which they finished, into what a viewer draws.

import type { Batch } from '../model/batch';
import type { Catalog, CounterInfo, Mark, ProcessInfo, Track } from '../model/catalog';
import { type Columns, RowFlags } from '../model/columns';
import { Kind } from '../format/records';
import { type Lane, LaneSet, MAX_LANES, type Span, type SpanSink } from './lanes';

/** Windows finish long after those inside them, so each depth has lanes of its own. Deeper ones share the last. */
const WINDOW_DEPTHS = 16;

export interface TimelineSink extends SpanSink {
  /** Comes before the first span on the lane. */
  lane(lane: Lane): void;
  /** Comes just before `begin` of the first span of each submission. */
  submit?(span: Span, lane: Lane): void;
  frame(process: ProcessInfo, timeNs: number): void;
  counter(counter: CounterInfo, timeNs: number, value: number): void;
}

/** Lanes that serve one purpose, and the spans of the current batch that wait to be placed on them. */
interface Group {
  readonly lanes: LaneSet;
  readonly waiting: Span[];
}

/** The groups of a queue or of a process's host side: one for each depth of window, then one for all else. */
type Groups = (Group | undefined)[];

/** Submissions come first, so that a zone which runs on into the next one takes another lane, not theirs. */
function drawingOrder(a: Span, b: Span): number {
  return (
    a.startNs - b.startNs ||
    Number(b.kind === Kind.Submit) - Number(a.kind === Kind.Submit) ||
    a.depth - b.depth ||
    a.endNs - b.endNs
  );
}

/** One timeline over the batches of any number of traces. It holds nothing of a batch once `add` returns. */
export class Timeline {
  /** The hrtime from which every time handed to the sink counts. Set by the first batch that has a process. */
  originNs = 0n;
  /** What moved the first trace, and so must move the events that are merged with it. */
  firstShiftNs = 0n;

  #hasOrigin = false;
  #laneCount = 0;
  #omitted = 0;
  readonly #groups = new Map<Track | ProcessInfo, Groups>();
  readonly #filled: Group[] = [];
  readonly #groupsText = new GroupsText();

  constructor(private readonly sink: TimelineSink) {}

  add(batch: Batch): void {
    const { catalog } = batch;
    if (catalog.processes.length === 0) return;
    if (!this.#hasOrigin) [this.originNs, this.firstShiftNs] = [catalog.placedNs, catalog.shiftNs];
    this.#hasOrigin = true;
    const shiftNs = Number(catalog.placedNs - this.originNs);

    for (const mark of batch.marks) this.#addMark(mark, shiftNs);
    for (const { columns, from, to } of batch.slices) {
      for (let row = from; row < to; row++) this.#addZone(catalog, columns, row, shiftNs);
    }
    for (const { lanes, waiting } of this.#filled.splice(0)) {
      this.#omitted += lanes.place(waiting.sort(drawingOrder));
      waiting.length = 0;
    }
  }

  /** What the timeline could not show. */
  warnings(): string[] {
    if (this.#omitted === 0) return [];
    return [
      `${this.#omitted} zones are left off the timeline, because more than ${MAX_LANES} overlapped on one ` +
        'queue. The table and the CSV have them all.',
    ];
  }

  #addMark(mark: Mark, shiftNs: number): void {
    const timeNs = mark.timeNs + shiftNs;
    if (mark.type === 'frame') this.sink.frame(mark.process, timeNs);
    else if (mark.type === 'counter') this.sink.counter(mark.counter, timeNs, mark.value);
    else if (mark.type === 'window') {
      const endNs = Math.max(timeNs, mark.endNs + shiftNs);
      const { depth } = mark;
      this.#waiting(mark.process, undefined, Math.min(depth, WINDOW_DEPTHS - 1)).push({
        name: mark.name,
        kind: Kind.Zone,
        depth,
        startNs: timeNs,
        endNs,
        submitNs: timeNs,
        busyNs: endNs - timeNs,
        frame: 0,
        shared: false,
        groups: undefined,
      });
    }
  }

  #addZone(catalog: Catalog, columns: Columns, row: number, shiftNs: number): void {
    const track = catalog.tracks[columns.track[row]];
    // A window that held no GPU work has only its host side.
    if (!track.queue) return;
    const flags = columns.flags[row];
    const depth = columns.depth[row];
    const startNs = columns.startNs[row] + shiftNs;
    const slot = flags & RowFlags.Window ? Math.min(depth, WINDOW_DEPTHS - 1) : WINDOW_DEPTHS;
    this.#waiting(track.process, track, slot).push({
      name: track.process.names[columns.name[row]],
      kind: columns.kind[row],
      depth,
      startNs,
      endNs: startNs + columns.durationNs[row],
      submitNs: columns.submitNs[row] + shiftNs,
      busyNs: columns.busyNs[row],
      frame: columns.frame[row],
      shared: (flags & RowFlags.Shared) !== 0,
      groups: flags & RowFlags.Groups ? this.#groupsText.of(columns.groups, 3 * row) : undefined,
    });
  }

  #waiting(process: ProcessInfo, track: Track | undefined, slot: number): Span[] {
    let groups = this.#groups.get(track ?? process);
    if (!groups) this.#groups.set(track ?? process, (groups = []));
    const group = (groups[slot] ??= this.#newGroup(process, track, slot));
    if (group.waiting.length === 0) this.#filled.push(group);
    return group.waiting;
  }

  #newGroup(process: ProcessInfo, track: Track | undefined, slot: number): Group {
    const isWork = slot === WINDOW_DEPTHS;
    const newLane = (index: number): Lane => {
      const name = [track?.queue?.name ?? 'host', isWork ? '' : ' zones']
        .concat(!isWork && slot > 0 ? `, depth ${slot}` : '', index > 0 ? `, lane ${index + 1}` : '')
        .join('');
      const lane = { id: ++this.#laneCount, process, track, name, rank: slot * MAX_LANES + index };
      this.sink.lane(lane);
      return lane;
    };
    return { lanes: new LaneSet(isWork ? announcingSubmits(this.sink) : this.sink, newLane), waiting: [] };
  }
}

/** Submit times on one queue only rise, so a later one than any before starts a submission. */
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

/** Programs use the same few workgroup counts over and over, so their text is cached. */
class GroupsText {
  readonly #entries = new Array<{ x: number; y: number; z: number; text: string } | undefined>(1024);

  of(groups: Uint32Array, at: number): string {
    const [x, y, z] = [groups[at], groups[at + 1], groups[at + 2]];
    const slot = Math.imul(x ^ (y << 10) ^ (z << 20), 0x9e3779b1) >>> 22;
    const entry = this.#entries[slot];
    if (entry?.x === x && entry.y === y && entry.z === z) return entry.text;
    return (this.#entries[slot] = { x, y, z, text: `${x}x${y}x${z}` }).text;
  }
}
