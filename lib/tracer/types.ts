/// <reference lib="esnext.disposable" preserve="true" />

import type { Detail, QueueStats, SourceLocation, ZoneBatch } from '../model/types';

export interface TracerOptions {
  /**
   * Left out: attach to every Vulkan device that this process has created since its first tracer, or creates later,
   * whichever library does it. Given: trace this device alone, with no layer and so with no automatic zones.
   */
  vulkan?: VulkanHandles;
  /** Which zones are made automatically. Default: 'dispatch'. Among live tracers the finest wins, with a warning. */
  detail?: Detail;
  /** false: nothing is timed or loaded; callbacks still run. Default: true, unless GPU_TRACER_ENABLED=0. */
  enabled?: boolean;
  /** A trace file to write. Outputs get every zone, whether or not the program ever calls collect(). */
  output?: string;
  /** Prints zones to stderr as they finish. */
  console?: boolean;
  /**
   * Listens for a Tracy viewer, 0.13 or 0.14. Defaults: TRACY_PORT or 8086; 127.0.0.1; and the exit waits until
   * a viewer has everything only if TRACY_NO_EXIT=1.
   */
  tracy?: boolean | { port?: number; host?: string; waitAtExit?: boolean };
  /**
   * Samples GPU counters for the outputs, ten times a second: all that the GPU has, or some of utilization, memory,
   * temperature, power, energy, clock, memoryClock, fan and throttling.
   */
  counters?: boolean | string[];
  /** Most zones in flight on one queue; past it whole zones are dropped and counted. Default: 262,144. */
  maxPendingZones?: number;
  /** Most finished zones kept for collect(); past it the oldest go. Default: 262,144. */
  maxRetainedZones?: number;
}

/** A Vulkan handle as bindings hand it out: a bigint, a safe integer, an External or 8 bytes that hold it. */
export type Handle = bigint | number | object;

export interface VulkanHandles {
  instance: Handle;
  physicalDevice: Handle;
  device: Handle;
  queues: { queue: Handle; family: number; name?: string }[];
  /** From the loader that made `instance`. Default: the system loader's. */
  getInstanceProcAddr?: Handle;
  /** What the device was created with; Vulkan cannot be asked. Default: neither, and the fallbacks serve. */
  hostQueryReset?: boolean;
  calibratedTimestamps?: boolean;
}

/** May be made once and reused. A `commandBuffer` key that holds undefined is an error. */
export interface ZoneOptions {
  commandBuffer?: Handle;
  /** With `vulkan`, inside a multiview pass: the number of views. */
  viewCount?: number;
  /** With `vulkan`, where some queue is unsupported: the one that the buffer is for, so that it gets no timestamp. */
  queue?: Handle;
  /** Where the work came from, for wrappers and compilers. Default: where this name was first used. */
  source?: SourceLocation;
}

export interface WaitOptions {
  /** Default: 60 s. */
  timeoutMs?: number;
}

export interface TracerStats {
  delivered: number;
  pending: number;
  dropped: number;
  /** Zones left out because the driver's timestamps for them were impossible. */
  invalid: number;
  queues: QueueStats[];
  warnings: string[];
}

export interface GpuTracer extends Disposable, AsyncDisposable {
  /**
   * With a command buffer: times the commands recorded up to endZone.
   * Without one, the zone is a window: it times all GPU work that this process *submits* up to endZone, and gives
   * one Zone for each queue used. A window with no submit in it warns once, pointing to pushDebugGroup.
   */
  beginZone(name: string, options?: ZoneOptions): number;
  /** The command buffer may differ from beginZone's, on the same queue. Default: the same. */
  endZone(zone: number, commandBuffer?: Handle): void;
  /** beginZone and endZone around `work`, sync or async, also when it throws. */
  zone<T>(name: string, work: () => T, options?: ZoneOptions): T;
  /**
   * With `vulkan`, every submission that holds zones goes through here: `submit` makes the real vkQueueSubmit.
   * The tracer touches the queue only inside this call (resets before, a fence after). A nonzero number from
   * `submit` is a failed VkResult. When attached it only calls `submit`.
   */
  submit<T>(queue: Handle, commandBuffers: Handle[], submit: () => T): T;
  /**
   * With `vulkan`: the command buffer was reset or freed, so its zones are released. A zone begun in a buffer that
   * has been submitted starts a new recording, and releases the old one too.
   */
  discard(commandBuffer: Handle): void;
  /** Marks the end of a frame or an iteration. */
  frame(): void;
  /** For another addon that includes gpu_tracer.h: an External that holds a `GpuTracer*`. null if disabled. */
  nativeHandle(): object | null;

  /** The zones finished since the last collect or flush. Never waits for the GPU. */
  collect(): ZoneBatch;
  /**
   * Waits, off the event loop, for all work submitted so far on every queue; then collects, and flushes the outputs.
   * Concurrent calls settle in the order made, unless one times out or is aborted first.
   */
  flush(options?: WaitOptions & { signal?: AbortSignal }): Promise<ZoneBatch>;
  flushSync(options?: WaitOptions): ZoneBatch;
  /** Hands every batch to `listener` too, and takes nothing from collect(). Returns the way to stop. */
  subscribe(listener: (batch: ZoneBatch) => void): () => void;

  stats(): TracerStats;
  /** A last flush; after it the device may be destroyed. Safe to call twice. */
  close(options?: WaitOptions): Promise<ZoneBatch>;
  closeSync(options?: WaitOptions): ZoneBatch;
}
