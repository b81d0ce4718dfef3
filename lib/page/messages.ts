// What Node and the recorder in a page tell each other.

import type { Client } from '../sources/webgpu/queries/source';

export interface RecorderSettings {
  /** The name of the global function that takes each message, as JSON. */
  readonly binding: string;
  /** One moment, on the browser's wall clock and on the trace's clock. */
  readonly wallMs: number;
  readonly timeNs: number;
  readonly names: boolean;
  readonly cpu: boolean;
  readonly client: Pick<Client, 'detail' | 'stacks' | 'shaders' | 'maxPendingZones'> & {
    readonly overhead?: { readonly share: number; readonly notBeforeNs?: number };
  };
}

export interface Message {
  /** The same in all the messages of one document or Worker. */
  readonly sender: number;
  /** Whole records, in base64. */
  readonly records: string;
  /** How many zones have been submitted and not read. */
  readonly pendingZones: number;
  /** The next records will wait for up to HOLD_MS, and are lost if their sender ends before that. */
  readonly holdsBack: boolean;
  /** It has submitted work to a device that is older than the recorder. */
  readonly usesOlderDevice: boolean;
}

export const HOLD_MS = 20;

/** Sends the last records, once their work has finished or `waitMs` have passed, and stops tracing. */
export type Finish = (waitMs: number) => Promise<unknown>;

export type Send = (message: string) => void;

/** What a document or a Worker holds under RUN_KEY. */
export interface RunInPage {
  /** Starts to trace. It belongs to the copy of the package that times new devices. */
  record(settings: RecorderSettings, send: Send): Finish;
  /** Has that copy leave new devices to another. */
  leaveNewDevices(): void;
  /** It is there while a run goes on. */
  current?: { readonly settings: RecorderSettings; readonly send: Send; readonly finishes: Finish[] };
}

/** For sharedBetweenCopies(). */
export const RUN_KEY = 'page.1';
