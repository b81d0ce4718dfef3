import { firstIndex } from '../util/first-index';
import type { BatchBuilder } from './batch-builder';
import type { NameInfo, ProcessInfo, Track } from '../model/catalog';
import { SubmissionTotal, type SubmissionTimes } from './submission-total';
import { DropReason } from '../format/records';
import { QueueWindows } from './queue-windows';
import { Submitters } from './submitters';
import { Window, type WindowBegin } from './window';

/** Past this many unfinished windows in a process, the oldest is dropped and counted. */
const MAX_WINDOWS = 65_536;

/** What windows need to know of a queue. */
export interface DecodedQueue {
  readonly track: Track;
  readonly device: number;
  readonly automatic: boolean;
  /** The sequence number of its last submission that was decoded. */
  readonly sequence: number;
}

export interface WindowEnd {
  sequence: number;
  hostNs: number;
  /** The last submission to each queue while the window was open. */
  last: Map<DecodedQueue, number>;
  encodedWork: boolean;
  reason: DropReason;
}

interface QueueState {
  readonly windows: QueueWindows;
  /** The ordinal of the first window that has not been looked at for this queue. */
  nextOrdinal: number;
  /**
   * The windows that have ended and wait for this queue, each with the sequence number of its last submission here.
   * They are in that order, and those before the index `next` are done.
   */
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
  /** How many windows were counted as dropped while still open. Their ends must not count again. */
  #countedEarly = 0;
  readonly #queues = new Map<DecodedQueue, QueueState>();
  #submitters = new Submitters();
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

  end(id: number, { sequence, hostNs, last, encodedWork, reason }: WindowEnd): void {
    const window = this.#live.get(id);
    if (window?.endSequence !== Infinity) {
      if (this.#countedEarly > 0) this.#countedEarly--;
      else this.out.dropUnbegun();
      return;
    }
    const { process } = this;
    const name = process.names[window.name];
    this.out.mark({
      type: 'window',
      process,
      id,
      parentId: window.parentId,
      name,
      depth: window.depth,
      timeNs: window.begin.hostNs,
      endNs: hostNs,
    });
    window.endSequence = sequence;
    window.awaitedQueues = last.size;
    window.encodedWork = encodedWork;
    window.idleReason = reason;
    if (last.size === 0) this.#conclude(window);
    for (const [queue, awaited] of last) {
      this.#stateOf(queue).awaited.push({ window, sequence: awaited });
      this.#deliverUpTo(queue, queue.sequence);
    }
  }

  setSubmitter({ sequence, submitter }: { sequence: number; submitter: number }): void {
    this.#submitters.set(sequence, submitter);
    this.#submitters.forgetBefore(this.#oldest()?.begin.sequence ?? sequence);
  }

  /** The name of a window, unless it has finished. */
  nameOf(id: number): NameInfo | undefined {
    return this.process.names[this.#live.get(id)?.name ?? -1];
  }

  /** The windows around a queue's current submission, between enter() and addSubmission(). */
  of(queue: DecodedQueue): QueueWindows {
    return this.#stateOf(queue).windows;
  }

  /** Call this before decoding a submission's zones. */
  enter(queue: DecodedQueue, work: SubmissionTimes): void {
    // Any window that still waits for an earlier submission will never get it, because the trace lacks it.
    this.#deliverUpTo(queue, work.sequence - 1);
    const state = this.#stateOf(queue);
    for (let i = this.#indexOf(state.nextOrdinal); i < this.#begun.length; i++) {
      const window = this.#begun[i];
      const { device, sequence } = window.begin;
      if (sequence > work.sequence) break;
      state.nextOrdinal = window.ordinal + 1;
      const watches = device ? device === queue.device : queue.automatic;
      if (!watches || window.finished || work.sequence >= window.endSequence) continue;
      state.windows.enter(window);
    }
    state.windows.begin(work, this.#submitters.of(work.sequence));
  }

  /** Adds a finished submission to the windows around it, and delivers those whose last it was. */
  addSubmission(queue: DecodedQueue, work: SubmissionTimes): void {
    this.of(queue).add(work);
    this.#deliverUpTo(queue, work.sequence);
  }

  /** Those that are open, or wait for their work. The oldest is first. */
  unfinished(): Window[] {
    return [...this.#live.values()];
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
    this.#submitters = new Submitters();
    return open;
  }

  /** The first that has not finished. */
  #oldest(): Window | undefined {
    let index = this.#indexOf(this.#oldestOrdinal);
    while (this.#begun[index]?.finished) index++;
    this.#oldestOrdinal = this.#begun[index]?.ordinal ?? this.#ordinals;
    return this.#begun[index];
  }

  #dropOldest(): void {
    const window = this.#oldest()!;
    for (const { windows } of this.#queues.values()) windows.leave(window);
    this.#finish(window);
    this.out.warn(
      `More than ${MAX_WINDOWS} zones were open at once, and the oldest are not timed. End each zone that you begin.`,
    );
    // A window that has ended is counted as dropped later, when its work is done.
    if (window.endSequence !== Infinity) return;
    this.#countedEarly++;
    this.out.dropped++;
  }

  #stateOf(queue: DecodedQueue): QueueState {
    let state = this.#queues.get(queue);
    if (!state)
      this.#queues.set(
        queue,
        (state = { windows: new QueueWindows(), nextOrdinal: 0, awaited: [], next: 0 }),
      );
    return state;
  }

  /** Where in `#begun` the windows from this ordinal on start. */
  #indexOf(ordinal: number): number {
    return firstIndex(this.#begun.length, (i) => this.#begun[i].ordinal >= ordinal);
  }

  #deliverUpTo(queue: DecodedQueue, sequence: number): void {
    const state = this.#stateOf(queue);
    while (state.next < state.awaited.length && state.awaited[state.next].sequence <= sequence) {
      const { window, sequence: last } = state.awaited[state.next++];
      const total = state.windows.leave(window);
      // Unless its last submission was decoded, the window's time would be too short.
      const isWhole = total && queue.sequence >= last;
      if (!isWhole) this.out.drop(DropReason.Unfinished);
      else if (total.hasWork) total.deliver(this.out, queue.track, window);
      window.hadWork ||= !isWhole || total.hasWork;
      if (--window.awaitedQueues === 0 && !window.finished) this.#conclude(window);
    }
    if (2 * state.next > state.awaited.length)
      [state.awaited, state.next] = [state.awaited.slice(state.next), 0];
  }

  /** Call this when no queue has more work for a window that has ended. */
  #conclude(window: Window): void {
    if (!window.hadWork && window.idleReason) this.out.drop(window.idleReason);
    // Work that is submitted later brings zones with this window's id and name.
    else if (!window.hadWork && !window.encodedWork) this.#deliverIdle(window);
    this.#finish(window);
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
    const total = Object.assign(new SubmissionTotal(), {
      frame,
      submitNs: hostNs,
      startNs: hostNs,
      endNs: hostNs,
    });
    total.deliver(this.out, this.#idleTrack, window);
  }

  #finish(window: Window): void {
    window.finished = true;
    // This unlinks the finished windows around it, so that they can be freed.
    window.ancestor();
    this.#live.delete(window.id);
  }
}
