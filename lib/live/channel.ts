// What the program's thread and the outputs' Worker say to each other.

import type { MessagePort } from 'node:worker_threads';
import type { TracySettings } from '../outputs/tracy/settings';

export interface LiveSettings {
  readonly console: boolean;
  readonly tracy: TracySettings | undefined;
}

export interface WorkerData extends LiveSettings {
  readonly sessionId: number;
  readonly automatic: boolean;
  /** What a Tracy viewer calls the capture. */
  readonly program: string;
  /** Requests come through it, and a reply goes back for each, in order. The first reply is to the start. */
  readonly port: MessagePort;
  /** Changes with each reply, so that a thread which cannot return to its event loop can wait for one. */
  readonly bell: Int32Array;
}

/**
 * flush: hand on all that the feed holds. end: the same, for the last time.
 * dismiss: let a Tracy viewer read the rest, then stop listening.
 */
export type Request = 'flush' | 'end' | 'dismiss';

export interface Reply {
  /** For the tracer to give. */
  readonly warnings: readonly string[];
  /** The Worker has ended, so this answers every request. */
  readonly last: boolean;
}
