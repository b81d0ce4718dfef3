// What a trace defines once and its zones then refer to.

import type { Detail, QueueStats, SourceLocation } from './types';

export interface NameInfo {
  readonly text: string;
  readonly source: SourceLocation | undefined;
}

export interface DeviceInfo {
  readonly name: string;
  readonly driver: string;
  /** The layer saw it. */
  readonly attached: boolean;
}

export interface ProcessInfo {
  pid: number;
  command: string;
  host: string;
  /** Its catalog's. */
  hostLabel?: string;
  /** Added to an hrtime of this process, it gives nanoseconds since 1970. */
  wallOffsetNs: bigint;
  /** Indexed by the `name` column. */
  readonly names: NameInfo[];
  readonly devices: DeviceInfo[];
  /** Submissions seen, with or without zones. */
  submissions: number;
  /** The finest level at which it submitted. */
  detail: Detail | undefined;
  /** When it first submitted work before, and after, the window of `run`; from the start of that, or Infinity. */
  readonly skipped: { earlyNs: number; lateNs: number };
  /** It wrote its last record, as it does unless a signal, _exit() or exec() ends it. */
  ended: boolean;
}

/** Where zones lie: a queue of a process, or with `queue` null, its windows that held no GPU work. */
export interface Track {
  /** Its place in `Catalog.tracks`, and the value of the `track` column. */
  readonly index: number;
  readonly process: ProcessInfo;
  readonly queue: QueueStats | null;
}

export interface CounterInfo {
  readonly process: ProcessInfo;
  readonly device: DeviceInfo;
  readonly name: string;
  readonly unit: string;
  /** The same in every process that samples this GPU. May be empty. */
  readonly gpu: string;
  /** For a total that the driver adds to only now and then: how often. Otherwise 0. */
  readonly stepNs: number;
}

/** Grows as a trace is decoded; a batch refers only to what was there when it was made. */
export class Catalog {
  readonly processes: ProcessInfo[] = [];
  readonly tracks: Track[] = [];
  readonly counters: CounterInfo[] = [];
  /** The hrtime from which columns and marks count, so that a double holds them to the nanosecond. */
  originNs = 0n;
  /** Among the traces of several hosts: what takes its hrtime to their common clock, and a unique name for its host. */
  shiftNs = 0n;
  hostLabel: string | undefined;
  /** Its file has bytes that are wrong, as against being cut short. */
  damaged = false;

  /** `originNs` on the clock of the outputs. */
  get placedNs(): bigint {
    return this.originNs + this.shiftNs;
  }

  addTrack(process: ProcessInfo, queue: QueueStats | null): Track {
    const track = { index: this.tracks.length, process, queue };
    this.tracks.push(track);
    return track;
  }
}

/** What happened on the host's side. Times count from `Catalog.originNs`. */
export type Mark =
  | { type: 'frame'; process: ProcessInfo; timeNs: number }
  | { type: 'counter'; counter: CounterInfo; timeNs: number; value: number }
  /** From beginZone to endZone of a window. Its zones have the same id. */
  | {
      type: 'window';
      process: ProcessInfo;
      id: number;
      name: NameInfo;
      depth: number;
      timeNs: number;
      endNs: number;
    };
