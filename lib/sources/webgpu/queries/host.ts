// The process that the source runs in, and its clock. host.web.ts takes this file's place in a page.

import { setImmediate, setTimeout } from 'node:timers';
import { runInThisContext } from 'node:vm';
import { isMainThread, threadId } from 'node:worker_threads';
import type { ProcessFacts } from '../../../format/trace-records';
import { describeThisProcess } from '../../../util/describe-command';
import { hrtime, sleepSync } from '../../../util/real-clock';

export interface Host {
  /** Whole nanoseconds. */
  nowNs(): number;
  /** The most by which the clock may lag. */
  readonly clockStepNs: number;
  /** A pending promise costs a page nothing. Elsewhere it keeps the process alive. */
  readonly isPage: boolean;
  /** Deno's WebGPU blocks in mapAsync(), and needs tick-period.ts. */
  readonly isDeno: boolean;
  /** A Worker of Node or Bun. It may be stopped at any moment, while the process goes on. */
  readonly isNodeWorker: boolean;
  /** The WebGPU of Deno and Firefox on Apple's systems. It needs late-resolve.ts, and has room for few passes. */
  readonly isWgpuOnMetal: boolean;
  readonly isApple: boolean;
  readonly platform: string;
  /** 0 on the main thread. */
  readonly threadId: number;
  /** The global object that addons see. Under jest, globalThis is another. */
  readonly global: object;
  describe(): ProcessFacts;
  nextTurn(): Promise<void>;
  /** Blocks the thread, where that is possible. */
  sleep(ms: number): void;
  /** Like setTimeout, but it never keeps the process alive. */
  backgroundTimeout(action: () => void, ms: number): NodeJS.Timeout;
  /**
   * Calls `start` when the process has nothing left to do, unless the program would notice. It returns whether it has
   * started something.
   */
  beforeExit(start: () => boolean): void;
}

const { bigint } = hrtime;
let shiftNs = 0;

/** Sets the clock, for a runtime whose hrtime does not count from the same moment as that of other processes. */
export function setClock(nowNs: number): void {
  shiftNs = Math.round(nowNs) - Number(bigint());
}

const isDeno = 'deno' in process.versions;

function beforeExit(start: () => boolean): void {
  // The event comes again once the promises have settled, so the program's own listeners would run twice.
  if (!isDeno)
    return void process.on('beforeExit', () => process.listenerCount('beforeExit') === 1 && start());
  const listener = (event: Event): void => {
    if (!start()) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  (globalThis as unknown as EventTarget).addEventListener('beforeunload', listener, true);
}

export const host: Host = {
  nowNs: () => Number(bigint()) + shiftNs,
  clockStepNs: 0,
  isPage: false,
  isDeno,
  isNodeWorker: !isMainThread && !isDeno,
  isWgpuOnMetal: isDeno && process.platform === 'darwin',
  isApple: process.platform === 'darwin',
  platform: `${process.platform}-${process.arch}`,
  threadId,
  global: runInThisContext('globalThis') as object,
  sleep: sleepSync,
  nextTurn: () => new Promise((done) => setImmediate(done)),
  backgroundTimeout: (action, ms) => setTimeout(action, ms).unref(),
  beforeExit,
  describe: describeThisProcess,
};
