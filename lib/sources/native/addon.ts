// The addon, as native/addon defines it.

import type { HostSpanRecorder } from '../../model/host-spans';

/** Mirrors api::Status. */
export const enum Status {
  Ok,
  UnknownZone,
  UnknownCommandBuffer,
  UnknownQueue,
  BufferInFlight,
  Timeout,
  Cancelled,
  DeviceLost,
  NoLoader,
  BadDevice,
  BadFamily,
  Output,
  OutputInUse,
  Closed,
}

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
export type SourceName = 'vulkan-layer' | 'vulkan-own-handles';

export interface SessionOptions {
  source: SourceName;
  detail: number;
  overheadPpm: number;
  maxPendingZones: number;
  counters: number;
  output: string;
  /** The options of the own-handles source. */
  vulkan: NativeHandles | undefined;
}

/** native/session/addon_api.h says what each method does. All fail after close(). Call none unless `status` is Ok. */
export interface Session {
  readonly status: Status;
  readonly cause: string;
  readonly id: number;
  /** These two take their arguments from the slots, and leave their results there. */
  readonly beginZone: () => void;
  readonly endZone: () => void;
  internName(text: string, file: string, line: number, inFunction: string): number;
  setDetail(detail: number): void;
  beginWindow(name: number, parent: number): number;
  noteEncodedWork(window: number): void;
  /** Two numbers for each open zone: its id and its name. */
  openZones(): Float64Array;
  /** It takes the queue from the slots. */
  beforeSubmit(commandBuffers: BigUint64Array, count: number): Status;
  afterSubmit(submitted: boolean): void;
  discard(commandBuffer: bigint): void;
  frame(): void;
  warnInOutput(text: string): void;
  nativeHandle(): object;
  collect(): void;
  pendingZones(): number;
  submitted(): number;
  waitSync(submitted: number, timeoutNs: number): Status;
  /** Only one wait may be pending at a time. */
  wait(submitted: number, timeoutNs: number): Promise<Status>;
  cancelWait(): void;
  close(): void;
}

export interface NativeRecordReader {
  /** Returns how many bytes are waiting. If they fit, they have been moved to `into`. */
  read(into: Buffer): number;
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

export interface Addon extends HostSpanRecorder {
  /** These two return why they failed, or an empty string. */
  loadCore(path: string): string;
  probeLoader(): string;
  loaderIgnoresVariables(): boolean;
  activityOf(source: SourceName): { instances: number; devices: number; late: boolean };
  /** native/session/addon_api.h says what these three do. */
  finestDetail(): number;
  internPipeline(label: string, moduleLabel: string, wgsl: string): number;
  addTracingTime(ns: number): void;
  getVariable(name: string): string;
  setVariable(name: string, value: string): void;
  addressOf(external: unknown): bigint | undefined;
  /** native/platform/platform.h says what these four do. */
  duplicateDescriptor(descriptor: number): number;
  setOpenFileLimit(limit: number): void;
  replaceProcess(path: string, args: string[], variables: string[], descriptors: number[]): string;
  endBySignal(signal: number): void;
  /**
   * Lists the GPUs, and runs work on the one with this index. It frees nothing, so the process should end soon after.
   */
  checkGpus(gpu?: number): GpuCheck;
  Session: new (options: SessionOptions, slots: ArrayBuffer) => Session;
  RecordReader: new (session: number, zones: number, wantsHostEvents: boolean) => NativeRecordReader;
}
