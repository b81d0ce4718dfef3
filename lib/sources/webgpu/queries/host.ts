// The process that the source runs in, and its clock. host.web.ts takes this file's place in a page.

import { hostname } from 'node:os';
import { setTimeout } from 'node:timers';
import { isMainThread } from 'node:worker_threads';

export interface Host {
  /** Whole nanoseconds. */
  nowNs(): number;
  /** The most by which the clock may lag. */
  readonly clockStepNs: number;
  /** Deno's WebGPU needs deferred-reads.ts and tick-period.ts. */
  readonly isDeno: boolean;
  /** A Worker of Node or Bun. It may be stopped at any moment, while the process goes on. */
  readonly isNodeWorker: boolean;
  readonly platform: string;
  describe(): { pid: number; command: string; name: string };
  /** Like setTimeout, but it never keeps the process alive. */
  backgroundTimeout(action: () => void, ms: number): NodeJS.Timeout;
  /** Calls `action` whenever only background timeouts are left to run. */
  beforeExit(action: () => void): void;
}

/** The program's tests may replace it by a fake one. */
const { bigint } = process.hrtime;
let shiftNs = 0;

/** Sets the clock, for a runtime whose hrtime does not count from the same moment as that of other processes. */
export function setClock(nowNs: number): void {
  shiftNs = Math.round(nowNs) - Number(bigint());
}

export const host: Host = {
  nowNs: () => Number(bigint()) + shiftNs,
  clockStepNs: 0,
  isDeno: 'deno' in process.versions,
  isNodeWorker: !isMainThread && !('deno' in process.versions),
  platform: `${process.platform}-${process.arch}`,
  backgroundTimeout: (action, ms) => setTimeout(action, ms).unref(),
  beforeExit: (action) => void process.on('beforeExit', action),
  describe: () => ({
    pid: process.pid,
    command: [process.argv0, ...process.argv.slice(1)].join(' '),
    name: hostname(),
  }),
};
