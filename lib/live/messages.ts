// The messages between the program's thread and the Worker that serves the live outputs.

import type { MessagePort } from 'node:worker_threads';
import type { TracySettings } from '../outputs/tracy/settings';

export interface LiveSettings {
  readonly console: boolean;
  readonly tracy: TracySettings | undefined;
}

export interface WorkerData extends LiveSettings {
  /** The id of a native session, or a port on which each message holds some whole records. */
  readonly source: number | MessagePort;
  readonly automaticZones: boolean;
  /** The program's name, which a Tracy viewer shows as the name of the capture. */
  readonly program: string;
  /**
   * Carries requests to the Worker, and one reply back for each, in order. An extra first reply says that the Worker
   * has started.
   */
  readonly port: MessagePort;
  /**
   * A shared counter that the Worker increments with each reply, so that the program's thread can block on it with
   * Atomics.wait.
   */
  readonly replyCount: Int32Array;
}

/**
 * What the program's thread asks of the Worker:
 * - flush: pass all waiting records to the outputs.
 * - end: flush for the last time, because the session is closed.
 * - finishTracy: let a Tracy viewer read the rest, and then stop listening.
 */
export type Request = 'flush' | 'end' | 'finishTracy';

export interface Reply {
  /** Warnings for the tracer to emit. */
  readonly warnings: readonly string[];
  /** True if the Worker has ended. This reply then answers all outstanding requests. */
  readonly last: boolean;
}
