// The addon, as native/addon defines it.

import type { ModelRuns } from '../../libraries/onnxruntime/live-model';
import type { HostSpanRecorder } from '../../model/host-spans';
import type { Session, Status } from '../common/session';

export interface NativeHandles {
  instance: bigint;
  physicalDevice: bigint;
  device: bigint;
  getInstanceProcAddr: bigint | undefined;
  queues: { queue: bigint; family: number; name: string }[];
  hostQueryReset: boolean;
  calibratedTimestamps: boolean;
}

/** The names of the sources in native/library/entry.cc. */
export type SourceName = 'vulkan-layer' | 'vulkan-own-handles' | 'cuda';

export interface SessionOptions {
  source: SourceName;
  detail: number;
  overheadPpm: number;
  /** 0 unless that limit is a default one. */
  fullStartNs: number;
  maxPendingZones: number;
  counters: number;
  output: string;
  /** How the output shortens paths, as the text of pathRules(). */
  paths: string;
  /** The options of the own-handles source. */
  vulkan: NativeHandles | undefined;
}

/** All methods fail after close(). Call none unless `status` is Ok. */
export interface NativeSession extends Session {
  readonly status: Status;
  readonly cause: string;
}

export interface NativeRecordReader {
  /** Returns how many bytes are waiting. If they fit, they have been moved to `into`. */
  read(into: Uint8Array): number;
  close(): void;
}

export interface GpuDescription {
  name: string;
  driver: string;
  type: number;
  apiVersion: number;
  periodNs: number;
  families: { flags: number; count: number; validBits: number }[];
  extensions: string[];
}

/** If there is a `failure`, the other members hold what was found before it. */
export interface GpuCheck {
  loaderVersion?: number;
  gpus?: GpuDescription[];
  trials?: { family: number; beforeNs: bigint; afterNs: bigint }[];
  failure?: string;
}

/** native/cuda/metrics_api.h says what the methods do. A text that they return is a failure, unless it is empty. */
export interface NativeMetricSampler {
  open(ordinal: number): { failure: string; count: number; name: string; uuid: string; peakBytes: number };
  add(name: string): boolean;
  start(intervalNs: number): string;
  read(): Float64Array | string;
}

export interface Addon extends HostSpanRecorder {
  /** These two return why they failed, or an empty string. */
  loadCore(path: string): string;
  probeLoader(): string;
  loaderIgnoresVariables(): boolean;
  activityOf(source: SourceName): { instances: number; devices: number; late: boolean };
  /** native/session/addon_api.h says what these five do. */
  finestDetail(): number;
  warnOnce(text: string): void;
  noteUntracedDevice(): void;
  skipNewDevices(skips: boolean): void;
  internPipeline(name: string, identity: string, entryPoint: string, wgsl: string): number;
  /** The clock of the records. Under Bun, hrtime is another. */
  hostNs(): number;
  getVariable(name: string): string;
  setVariable(name: string, value: string): void;
  addressOf(external: unknown): bigint | undefined;
  /** native/platform/platform.h says what these five do. */
  duplicateDescriptor(descriptor: number): number;
  lockAgainstAppenders(descriptor: number): void;
  setOpenFileLimit(limit: number): void;
  replaceProcess(path: string, args: string[], variables: string[], descriptors: number[]): string;
  endBySignal(signal: number): void;
  /**
   * Lists the GPUs, and runs work on the one with this index. It frees nothing, so the process should end soon after.
   */
  checkGpus(gpu?: number): GpuCheck;
  /** Fills a buffer through CUDA, if there is a driver. The same holds for it. */
  checkCuda(): { hasDriver?: boolean; failure?: string };
  /**
   * Calls `callback` on this thread, whose id it takes, even in the middle of other JavaScript. That returns the
   * milliseconds until its next call, or 0 to be called again in a moment. It never keeps the thread alive.
   */
  startInterruptingTimer(threadId: number, firstMs: number, callback: (isAwaited: boolean) => number): void;
  /** Has the timers of other threads fire now, and waits for their callbacks. */
  fireTimers(threadIds: Uint32Array, timeoutMs: number): void;
  modelRuns: ModelRuns;
  Session: new (options: SessionOptions, slots: ArrayBuffer) => NativeSession;
  MetricSampler: new (corePath: string) => NativeMetricSampler;
  RecordReader: new (session: number, zones: number, wantsHostEvents: boolean) => NativeRecordReader;
}
