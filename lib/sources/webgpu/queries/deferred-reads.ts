// In two places it is harmful to map a buffer whenever the tracer likes:
//
// - In Deno, mapAsync() blocks the thread until the GPU is idle.
// - Dawn aborts the process if a Worker is stopped while one of Dawn's promises is pending.
//
// There the tracer maps its buffers just before the program itself waits for the same work.

import { replaceMethod } from '../wrap-method';
import { host } from './host';
import { asTracer, oncePerClass, ownCalls } from './own-calls';

/** In Deno, a program that never waits is made to after this long. */
const LONGEST_DELAY_MS = 1000;

const defers = host.isDeno || host.isNodeWorker;

/** Those that have reads which have not started. */
const waiting = new Set<DeferredReads>();
/** For a queue or a buffer: the reads whose work a wait on it waits for too. */
const coveredByWait = new WeakMap<object, { reads: DeferredReads; count: number }>();
let timer: NodeJS.Timeout | undefined;

/** The reads of one queue, in the order of their submits. */
export class DeferredReads {
  readonly #reads: (() => void)[] = [];
  #started = 0;

  /** Calls `read` now, or later if that would do harm. */
  add(read: () => void): void {
    if (!defers) return asTracer(read);
    this.#reads.push(read);
    waiting.add(this);
    if (host.isDeno) timer ??= host.backgroundTimeout(startAll, LONGEST_DELAY_MS);
  }

  /** Notes that a wait on this queue or buffer lasts until all the work so far has finished. */
  coverBy(waitable: object): void {
    if (defers) coveredByWait.set(waitable, { reads: this, count: this.#started + this.#reads.length });
  }

  /** Makes sure that the first `count` reads have started. */
  start(count = Infinity): void {
    const reads = this.#reads.splice(0, Math.max(0, count - this.#started));
    this.#started += reads.length;
    if (this.#reads.length === 0) waiting.delete(this);
    asTracer(() => reads.forEach((read) => read()));
  }
}

function startAll(): void {
  clearTimeout(timer);
  timer = undefined;
  for (const reads of waiting) reads.start();
}

/** Call this just before a wait for the GPU. The time that it blocks is part of that wait, and no cost of tracing. */
export function startDeferredReads(): void {
  const { unreportedNs } = ownCalls;
  startAll();
  ownCalls.unreportedNs = unreportedNs;
}

// Deno's timer does not keep the process alive, so it would leave the last results unread.
if (host.isDeno) host.beforeExit(startAll);

function beforeWaitOn(waitable: object): void {
  if (host.isDeno) return startDeferredReads();
  const covered = coveredByWait.get(waitable);
  covered?.reads.start(covered.count);
}

/** Has the methods of this object's class that wait for the GPU start the deferred reads first. */
export const readBeforeWaitsOf = oncePerClass((prototype) => {
  for (const name of defers ? ['mapAsync', 'onSubmittedWorkDone'] : []) {
    replaceMethod(
      prototype,
      name,
      (original) =>
        function (...args) {
          if (!ownCalls.active) beforeWaitOn(this);
          return original.apply(this, args);
        },
    );
  }
});
