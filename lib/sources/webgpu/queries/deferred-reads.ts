// Decides when the tracer reads its timestamps. A page does so when it yields or waits. Elsewhere a pending promise keeps the process
// alive, may block the thread, and makes Dawn abort if the thread ends. There the tracer has one only while the program
// waits for the same work. Otherwise it polls, which takes no promise, or where it cannot, it reads after a delay.

import { createSideTable } from '../../../util/side-table';
import { EXIT_WAIT_NS } from '../../common/session';
import { type GpuBuffer, MAP_READ, MAP_WRITE } from '../api';
import { EVERY_OBJECT, intercept, oncePerClass } from '../intercept';
import { tracingTime } from '../tracing-time';
import { host } from './host';
import { asTracer, inProgramCalls } from './own-calls';

export const POLL_MS = 20;
/** Between two polls of a wait, so that a software driver gets the processor. */
const PAUSE_MS = 0.2;
/** In Deno a read blocks until the GPU is idle, so a program that never waits is seldom made to. */
const DELAY_MS = host.isDeno ? 1000 : 50;

/** A submit that waits for its read. Only the program's own waits show when it has finished. */
interface Unread {
  completeNs: number;
}

/** The reading of the results of one or more submits. */
export interface Read {
  readonly isDone: boolean;
  /** Begins to read through a promise. */
  start(): void;
  /** Reads now, if that is possible and the GPU has finished. Returns `isDone`. */
  poll(): boolean;
  giveUp(): void;
}

/** Those that have reads which are not done. */
const waiting = new Set<DeferredReads>();
/** For a queue or a buffer: the reads whose work a wait on it waits for too, and the last such submit if it has no read yet. */
const coveredByWait = createSideTable<{ reads: DeferredReads; count: number; unread: Unread | undefined }>();
/** The buffers that the program has asked to map. Some may be mapped by now. */
let programMaps: GpuBuffer[] = [];
let pruneAt = 0;
/** For each buffer that can be mapped, the reads of its device. */
const readsOfBuffer = createSideTable<DeferredReads>();
/** No promise will settle any more. */
let isExiting = false;
let watchesExit = false;

/**
 * Polling settles the program's promises too. It must not do so in the middle of the program's code while that may still
 * take back a request to map a buffer, and so expect a rejection.
 */
function isProgramMapping(): boolean {
  programMaps = programMaps.filter(({ mapState }) => mapState === 'pending');
  pruneAt = 2 * programMaps.length + 16;
  return programMaps.length > 0;
}

/** The reads of one queue, in the order of their submits. */
export class DeferredReads {
  /** By their number. */
  readonly #reads = new Map<number, Read>();
  #added = 0;
  #started = 0;
  #polledNs = 0;
  #timer: NodeJS.Timeout | undefined;

  #expectsMore = false;

  /** `addWaiting` adds a read for the submits that wait for one, if there are any. */
  constructor(
    private readonly canPoll: boolean,
    private readonly addWaiting: () => void,
  ) {
    if (canPoll || watchesExit) return;
    watchesExit = true;
    host.beforeExit(startDeferredReads);
  }

  /** Notes that some submits wait for a read. */
  expectMore(): void {
    this.#expectsMore = true;
    if (host.isPage) void Promise.resolve().then(() => this.stopWaiting());
    else this.#watch();
  }

  /** Gives those submits their read now. */
  stopWaiting(): void {
    if (this.#expectsMore) this.addWaiting();
  }

  add(read: Read): void {
    this.#expectsMore = false;
    if (host.isPage) return asTracer(() => read.start());
    this.#forgetDone();
    // A program may submit for long without letting its event loop turn.
    if (host.nowNs() - this.#polledNs > POLL_MS * 1e6) this.poll();
    this.#reads.set(this.#added++, read);
    this.#watch();
  }

  /** Notes that a wait on this queue or buffer lasts until all the work so far has finished. */
  coverBy(waitable: object, unread: Unread | undefined): void {
    if (unread || this.#reads.size > 0)
      coveredByWait.set(waitable, { reads: this, count: this.#added, unread });
  }

  /** Makes sure that the first `count` reads have started. Returns whether any had not. */
  start(count = this.#added): boolean {
    const hadStarted = this.#started;
    for (; this.#started < count && !isExiting; this.#started++) {
      const read = this.#reads.get(this.#started);
      if (read && !read.isDone) asTracer(() => read.start());
    }
    return this.#started > hadStarted;
  }

  /** Reads all that has finished. It goes on until everything has, or the time is past `deadlineNs`. `isInCall`: the program's code goes on afterwards. */
  poll(deadlineNs = 0, isInCall = !isExiting): void {
    this.#polledNs = host.nowNs();
    this.stopWaiting();
    const polls = this.canPoll && this.#reads.size > 0 && !(isInCall && isProgramMapping());
    for (const read of polls ? this.#reads.values() : []) {
      while (!asTracer(() => read.poll()) && host.nowNs() < deadlineNs) host.sleep(PAUSE_MS);
      if (!read.isDone) break;
    }
    this.#forgetDone();
  }

  /** Notes that the program has created this buffer on the same device. */
  addBuffer(buffer: GpuBuffer): void {
    if (this.canPoll && buffer.usage & (MAP_READ | MAP_WRITE)) readsOfBuffer.set(buffer, this);
  }

  /** Takes back the program's requests to map the device's buffers, as destroying the device does. */
  cancelProgramMaps(): void {
    for (const buffer of programMaps)
      if (readsOfBuffer.get(buffer) === this && buffer.mapState === 'pending') buffer.unmap();
  }

  giveUp(): void {
    for (const read of this.#reads.values()) read.giveUp();
    this.#forgetDone();
  }

  #forgetDone(): void {
    for (const [number, read] of this.#reads) {
      if (!read.isDone) return;
      this.#reads.delete(number);
      this.#started = Math.max(this.#started, number + 1);
    }
    if (!this.#expectsMore) waiting.delete(this);
  }

  #watch(): void {
    waiting.add(this);
    if (isExiting) finishDeferredReads();
    else this.#schedule();
  }

  /** A Worker has no timer, because Dawn may abort if it is stopped in the middle of any call. */
  #schedule(): void {
    if (this.#timer || host.isNodeWorker) return;
    const check = (): void => {
      this.#timer = undefined;
      this.poll(0, false);
      if (!this.canPoll) this.start();
      if (this.#reads.size > 0) this.#schedule();
    };
    this.#timer = host.backgroundTimeout(check, this.canPoll ? POLL_MS : DELAY_MS);
  }
}

/** Call this just before a wait for all the GPU's work. Returns whether any read had not started. */
export function startDeferredReads(): boolean {
  for (const reads of [...waiting]) reads.stopWaiting();
  return startAddedReads();
}

function startAddedReads(): boolean {
  return tracingTime.leaveOut(() => [...waiting].filter((reads) => reads.start()).length > 0);
}

/** Reads what has finished, where that takes no promise. It waits up to `timeoutNs` for the rest. */
export function pollDeferredReads(timeoutNs = 0): void {
  const deadlineNs = host.nowNs() + timeoutNs;
  for (const reads of waiting) reads.poll(deadlineNs);
}

/** Call this at exit. From now on, work is read at once or counted as unfinished. */
export function finishDeferredReads(): void {
  isExiting = true;
  pollDeferredReads(EXIT_WAIT_NS);
  for (const reads of waiting) reads.giveUp();
}

/** Calls `wait`, which waits for this queue or buffer. */
function waitOn(waitable: object, wait: () => unknown): unknown {
  const covered = coveredByWait.get(waitable);
  // A page may end as soon as its wait is over, so the tracer's read must be over first.
  if (host.isPage) covered?.reads.stopWaiting();
  // Every wait of Deno's lasts until the GPU is idle.
  if (host.isDeno) startAddedReads();
  else covered?.reads.start(covered.count);
  const unread = covered?.unread;
  if (unread?.completeNs !== Infinity) return wait();
  // The promise is a derived one, because a handler on the original would hide a rejection that nobody handles.
  return (wait() as Promise<unknown>).then((value) => {
    unread.completeNs = Math.min(unread.completeNs, host.nowNs() + host.clockStepNs);
    return value;
  });
}

/** Has the methods of this object's class that wait for the GPU start the deferred reads first. */
export const readBeforeWaitsOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(EVERY_OBJECT), {
    onSubmittedWorkDone: (_, { original, self, args }) => waitOn(self, () => original.apply(self, args)),
    mapAsync(_, { original, self, args }) {
      if (programMaps.length >= pruneAt) isProgramMapping();
      if (!host.isPage) programMaps.push(self as GpuBuffer);
      return waitOn(self, () => original.apply(self, args));
    },
  }),
);
