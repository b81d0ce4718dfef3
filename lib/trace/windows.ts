import type { BatchBuilder } from './batch-builder';
import type { ProcessInfo, Track } from './catalog';
import { RowFlags } from './columns';
import { DropReason, Kind } from './format';

/** Past this many unfinished windows in a process, the oldest is dropped and counted. */
const MAX_WINDOWS = 65_536;

/** A submission, as the zones that enclose whole submissions see it. */
export interface Work {
  sequence: number;
  frame: number;
  submitNs: number;
  startNs: number;
  endNs: number;
  /** The part of it that no zone inside accounts for. */
  spareNs: number;
  reason: DropReason;
}

/** The submissions to one queue that a window or a queue label has enclosed so far. */
export class Extent {
  frame = 0;
  submitNs = 0;
  startNs = NaN;
  endNs = 0;
  busyNs = 0;
  selfNs = 0;
  shared = false;
  reason = DropReason.None;

  add(work: Work, innermost: boolean): void {
    this.reason ||= work.reason;
    if (work.endNs < work.startNs || work.endNs < this.startNs) this.reason ||= DropReason.Impossible;
    if (Number.isNaN(this.startNs)) {
      this.frame = work.frame;
      this.submitNs = work.submitNs;
      this.startNs = work.startNs;
    }
    this.endNs = work.endNs;
    this.busyNs += work.endNs - work.startNs;
    if (innermost) this.selfNs += work.spareNs;
  }

  deliver(out: BatchBuilder, track: Track, zone: Enclosure): void {
    if (this.reason) {
      out.drop(this.reason);
      return;
    }
    const row = out.addRow();
    const { columns } = out;
    columns.id[row] = zone.id;
    columns.parentId[row] = zone.parentId;
    columns.name[row] = zone.name;
    columns.kind[row] = zone.kind;
    columns.depth[row] = zone.depth;
    columns.track[row] = track.index;
    columns.frame[row] = this.frame;
    columns.submitNs[row] = this.submitNs;
    columns.startNs[row] = this.startNs;
    columns.durationNs[row] = this.endNs - this.startNs;
    columns.busyNs[row] = this.busyNs;
    columns.selfNs[row] = this.selfNs;
    columns.flags[row] =
      (zone.kind === Kind.Zone ? RowFlags.Window : 0) | (this.shared ? RowFlags.Shared : 0);
  }
}

/** A zone made of whole submissions. */
export interface Enclosure {
  readonly id: number;
  readonly parentId: number;
  readonly name: number;
  readonly kind: Kind;
  readonly depth: number;
}

export interface WindowBegin {
  id: number;
  parentId: number;
  name: number;
  /** The one device that it watches, or 0 for all that the layer sees. */
  device: number;
  sequence: number;
  frame: number;
  hostNs: number;
}

/** A queue, as far as windows need to know it. */
export interface Source {
  readonly track: Track;
  readonly device: number;
  readonly attached: boolean;
  /** Of the last submission decoded. */
  readonly sequence: number;
}

export class Window implements Enclosure {
  readonly kind = Kind.Zone;
  readonly id: number;
  readonly parentId: number;
  readonly name: number;
  readonly depth: number;
  readonly extents = new Map<Source, Extent>();
  endSequence = Infinity;
  /** Once it has ended: the last submission that each queue still owes it. */
  readonly awaited = new Map<Source, number>();
  /** Scratch for one submission: how many of the other windows around it are its ancestors or descendants. */
  relatives = -1;
  innermost = false;

  constructor(
    readonly begin: WindowBegin,
    readonly parent: Window | undefined,
  ) {
    this.id = begin.id;
    this.parentId = begin.parentId;
    this.name = begin.name;
    this.depth = parent ? Math.min(parent.depth + 1, 1024) : 0;
  }

  holds(source: Source, sequence: number): boolean {
    const { device, sequence: first } = this.begin;
    return (
      (device ? device === source.device : source.attached) &&
      sequence >= first &&
      sequence < this.endSequence
    );
  }
}

const NO_WINDOWS: readonly Window[] = [];

/** The windows of one process that are open, or still wait for work that was submitted inside them. */
export class Windows {
  readonly #live = new Map<number, Window>();
  #idleTrack: Track | undefined;

  constructor(
    private readonly process: ProcessInfo,
    private readonly out: BatchBuilder,
  ) {}

  begin(begin: WindowBegin): void {
    if (this.#live.size === MAX_WINDOWS) {
      const [oldest] = this.#live.keys();
      this.#live.delete(oldest);
    }
    this.#live.set(begin.id, new Window(begin, this.#live.get(begin.parentId)));
  }

  /** `last` holds the last submission to each queue that the window used. */
  end(id: number, sequence: number, hostNs: number, last: Map<Source, number>): void {
    const window = this.#live.get(id);
    if (!window) {
      this.out.drop(DropReason.Unpaired);
      return;
    }
    const { process } = this;
    const name = process.names[window.name];
    this.out.mark({
      type: 'window',
      process,
      id,
      name,
      depth: window.depth,
      timeNs: window.begin.hostNs,
      endNs: hostNs,
    });
    window.endSequence = sequence;
    if (last.size === 0) this.#deliverIdle(window);
    for (const [source, awaited] of last) window.awaited.set(source, awaited);
    for (const source of last.keys()) this.#settle(window, source);
  }

  /** The windows that a submission lies in, each with `relatives` and `innermost` set. */
  around(source: Source, sequence: number): readonly Window[] {
    if (this.#live.size === 0) return NO_WINDOWS;
    const windows = [];
    for (const window of this.#live.values()) {
      if (!window.holds(source, sequence)) continue;
      windows.push(window);
      window.relatives = 0;
      window.innermost = true;
      // Ancestors began earlier, so they have been seen.
      for (let above = window.parent; above; above = above.parent) {
        if (!above.holds(source, sequence)) continue;
        above.relatives++;
        above.innermost = false;
        window.relatives++;
      }
    }
    return windows;
  }

  /** Credits a finished submission to the windows around it, innermost first. */
  credit(windows: readonly Window[], source: Source, work: Work): void {
    for (let i = windows.length - 1; i >= 0; i--) {
      const window = windows[i];
      let extent = window.extents.get(source);
      if (!extent) window.extents.set(source, (extent = new Extent()));
      extent.add(work, window.innermost);
      extent.shared ||= window.relatives < windows.length - 1;
      this.#settle(window, source);
    }
  }

  /** Forgets every window, because records are missing or no more will come. Returns the names of the open ones. */
  abandon(): number[] {
    const open = [];
    for (const window of this.#live.values()) {
      if (window.endSequence === Infinity) open.push(window.name);
      window.awaited.forEach(() => this.out.drop(DropReason.Unfinished));
    }
    this.#live.clear();
    return open;
  }

  #settle(window: Window, source: Source): void {
    const awaited = window.awaited.get(source);
    if (awaited === undefined || source.sequence < awaited) return;
    const extent = window.extents.get(source);
    if (extent) extent.deliver(this.out, source.track, window);
    else this.out.drop(DropReason.Unfinished);
    window.awaited.delete(source);
    if (window.awaited.size === 0) this.#live.delete(window.id);
  }

  #deliverIdle(window: Window): void {
    const { frame, hostNs } = window.begin;
    if (!this.#idleTrack) {
      this.#idleTrack = this.out.catalog.addTrack(this.process, null);
      this.out.warn(
        `No GPU work was submitted inside the zone "${this.process.names[window.name].text}". A zone without a ` +
          'command buffer times what is submitted between its begin and its end: put queue.submit() inside it, ' +
          'or mark commands within an encoder with pushDebugGroup().',
      );
    }
    const extent = Object.assign(new Extent(), { frame, submitNs: hostNs, startNs: hostNs, endNs: hostNs });
    extent.deliver(this.out, this.#idleTrack, window);
    this.#live.delete(window.id);
  }
}
