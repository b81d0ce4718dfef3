/// <reference lib="esnext.disposable" preserve="true" />

import type { Detail, QueueStats, SourceLocation, ZoneBatch } from '../model/types';

export interface TracerOptions {
  /**
   * The handles of one Vulkan device to trace. The tracer then uses no layer, and so makes no automatic zones.
   *
   * Without this option, it traces every Vulkan device that the process creates after its first tracer was made,
   * whichever library creates the device.
   */
  vulkan?: VulkanHandles;
  /**
   * Which zones are made automatically. Default: 'dispatch'. If open tracers ask for different details, all get the
   * finest, with a warning.
   */
  detail?: Detail;
  /**
   * With false, nothing is timed and no native code is loaded, but callbacks are still called. Default: true, unless
   * GPU_TRACER_ENABLED=0.
   */
  enabled?: boolean;
  /** The path of a trace file to write. It gets every zone, whether or not the program calls collect(). */
  output?: string;
  /** Prints zones to stderr as they finish. */
  console?: boolean;
  /**
   * Listens for a Tracy viewer of version 0.13 or 0.14. `port` defaults to TRACY_PORT or 8086, and `host` to
   * 127.0.0.1. With `waitAtExit`, the process does not exit until a viewer has read everything. That is off unless
   * TRACY_NO_EXIT=1.
   */
  tracy?: boolean | { port?: number; host?: string; waitAtExit?: boolean };
  /**
   * Samples GPU counters ten times a second, for the outputs. Pass true for all that the GPU has, or a list of some
   * of utilization, memory, temperature, power, energy, clock, memoryClock, fan and throttling.
   */
  counters?: boolean | string[];
  /** The most zones that may be in flight on one queue. Further zones are dropped and counted. Default: 262,144. */
  maxPendingZones?: number;
  /**
   * The most finished zones that are kept for collect(). Beyond that the oldest are evicted and counted. Default:
   * 262,144.
   */
  maxRetainedZones?: number;
}

/**
 * A Vulkan handle in any form that bindings use: a bigint, a safe integer, an External, or a buffer of 8 bytes that
 * holds it.
 */
export type Handle = bigint | number | object;

export interface VulkanHandles {
  instance: Handle;
  physicalDevice: Handle;
  device: Handle;
  queues: { queue: Handle; family: number; name?: string }[];
  /** The vkGetInstanceProcAddr of the loader that created `instance`. Default: that of the system's loader. */
  getInstanceProcAddr?: Handle;
  /**
   * Set this and `calibratedTimestamps` if the device was created with those features, which Vulkan offers no way to
   * query. Without the first, queries are reset by a command buffer. Without the second, host times are estimated.
   * Default: false.
   */
  hostQueryReset?: boolean;
  calibratedTimestamps?: boolean;
}

/** The options of a zone. One object may be reused for many zones. */
export interface ZoneOptions {
  /**
   * The command buffer that the zone's commands are recorded in. Leave the key out for a window: the value undefined
   * is an error.
   */
  commandBuffer?: Handle;
  /** With the option `vulkan`, for a zone inside a multiview render pass: the number of views. */
  viewCount?: number;
  /**
   * With the option `vulkan`: the queue that the buffer will be submitted to. If that queue cannot be timed, the zone
   * then writes no timestamp.
   */
  queue?: Handle;
  /** The source location to show, for wrappers and compilers. Default: the place where this name was first used. */
  source?: SourceLocation;
}

export interface WaitOptions {
  /** How long to wait for the GPU. Default: 60,000. */
  timeoutMs?: number;
}

export interface TracerStats {
  /** How many zones have been timed so far. */
  delivered: number;
  /** How many zones are still waiting for their results. */
  pending: number;
  /** How many zones could not be timed. `warnings` says why. */
  dropped: number;
  /** How many zones were left out because the driver returned impossible timestamps for them. */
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
