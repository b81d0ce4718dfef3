import { firstIndex } from '../util/first-index';
import type { BatchBuilder } from './batch-builder';
import type { ProcessInfo, Track } from '../model/catalog';
import { Extent, type Work } from './extent';
import { DropReason } from '../format/records';
import { QueueWindows } from './queue-windows';
import { Window, type WindowBegin } from './window';

/** Past this many unfinished windows in a process, the oldest is dropped and counted. */
const MAX_WINDOWS = 65_536;

/** A queue, as far as windows need to know it. */
export interface Source {
  readonly track: Track;
  readonly device: number;
  readonly attached: boolean;
  /** Of the last submission decoded. */
  readonly sequence: number;
}

interface QueueState {
  readonly windows: QueueWindows;
  /** The ordinal of the first window that no submission on this queue has come after. */
  nextOrdinal: number;
  /** Windows that have ended, each with its last submission on this queue, in that order. `next` is the first. */
  awaited: { window: Window; sequence: number }[];
  next: number;
}

/** The windows of one process that are open, or still wait for work that was submitted inside them. */
export class Windows {
  readonly #live = new Map<number, Window>();
  /** In the order in which they began. Some have finished. */
  #begun: Window[] = [];
  #ordinals = 0;
  /** All windows before this one have finished. */
  #oldestOrdinal = 0;
  /** How many were dropped while open, and must not be counted again when they end. */
  #countedEarly = 0;
  readonly #queues = new Map<Source, QueueState>();
  #idleTrack: Track | undefined;

  constructor(
    private readonly process: ProcessInfo,
    private readonly out: BatchBuilder,
  ) {}

  begin(begin: WindowBegin): void {
    if (this.#live.size === MAX_WINDOWS) this.#dropOldest();
    const window = new Window(begin, this.#ordinals++, this.#live.get(begin.parentId));
    this.#live.set(begin.id, window);
    if (this.#begun.push(window) > 2 * this.#live.size)
      this.#begun = this.#begun.filter(({ finished }) => !finished);
  }

  /** `last` holds the last submission to each queue that the window used. */
  end(id: number, sequence: number, hostNs: number, last: Map<Source, number>): void {
    const window = this.#live.get(id);
    if (window?.endSequence !== Infinity) {
      if (this.#countedEarly > 0) this.#countedEarly--;
      else this.out.drop(DropReason.Unpaired);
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
    window.awaitedQueues = last.size;
    if (last.size === 0) this.#deliverIdle(window);
    for (const [source, awaited] of last) {
      this.#stateOf(source).awaited.push({ window, sequence: awaited });
      this.#deliverUpTo(source, source.sequence);
    }
  }

  /** Those of one queue, as they stand between enter() and credit(). */
  of(source: Source): QueueWindows {
    return this.#stateOf(source).windows;
  }

  /** A submission's zones come next. Returns the windows for which it is the first on its queue. */
  enter(source: Source, work: Work): Window[] {
    // The last submission of these is missing from the trace.
    this.#deliverUpTo(source, work.sequence - 1);
    const state = this.#stateOf(source);
    const entered = [];
    for (let i = this.#indexOf(state.nextOrdinal); i < this.#begun.length; i++) {
      const window = this.#begun[i];
      const { device, sequence } = window.begin;
      if (sequence > work.sequence) break;
      state.nextOrdinal = window.ordinal + 1;
      const watches = device ? device === source.device : source.attached;
      if (!watches || window.finished || work.sequence >= window.endSequence) continue;
      state.windows.enter(window, work);
      entered.push(window);
    }
    return entered;
  }

  /** Adds a finished submission to the windows around it, and delivers those whose last it was. */
  credit(source: Source, work: Work): void {
    this.of(source).add(work);
    this.#deliverUpTo(source, work.sequence);
  }

  /** Forgets every window, because records are missing or no more will come. Returns the names of the open ones. */
  abandon(): number[] {
    const open = [];
    for (const window of this.#live.values()) {
      if (window.endSequence === Infinity) open.push(window.name);
      else this.out.drop(DropReason.Unfinished, window.awaitedQueues);
    }
    this.#live.clear();
    this.#begun = [];
    this.#queues.clear();
    return open;
  }

  #dropOldest(): void {
    let index = this.#indexOf(this.#oldestOrdinal);
    while (this.#begun[index].finished) index++;
    const window = this.#begun[index];
    this.#oldestOrdinal = window.ordinal + 1;
    for (const { windows } of this.#queues.values()) windows.leave(window);
    this.#finish(window);
    this.out.warn(
      `More than ${MAX_WINDOWS} zones were open at once, and the oldest are not timed. End each zone that you begin.`,
    );
    // One that has ended is counted when its work is done.
    if (window.endSequence !== Infinity) return;
    this.#countedEarly++;
    this.out.dropped++;
  }

  #stateOf(source: Source): QueueState {
    let state = this.#queues.get(source);
    if (!state)
      this.#queues.set(
        source,
        (state = { windows: new QueueWindows(), nextOrdinal: 0, awaited: [], next: 0 }),
      );
    return state;
  }

  /** Where in `#begun` the windows from this ordinal on start. */
  #indexOf(ordinal: number): number {
    return firstIndex(this.#begun.length, (i) => this.#begun[i].ordinal >= ordinal);
  }

  #deliverUpTo(source: Source, sequence: number): void {
    const state = this.#stateOf(source);
    while (state.next < state.awaited.length && state.awaited[state.next].sequence <= sequence) {
      const { window, sequence: last } = state.awaited[state.next++];
      const extent = state.windows.leave(window);
      // Unless its last submission was decoded, the window's time would be too short.
      if (extent && source.sequence >= last) extent.deliver(this.out, source.track, window);
      else this.out.drop(DropReason.Unfinished);
      if (--window.awaitedQueues === 0) this.#finish(window);
    }
    if (2 * state.next > state.awaited.length)
      [state.awaited, state.next] = [state.awaited.slice(state.next), 0];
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
    this.#finish(window);
  }

  #finish(window: Window): void {
    window.finished = true;
    // It lets go of the finished windows around it, so that they form no chain.
    window.ancestor();
    this.#live.delete(window.id);
  }
}
