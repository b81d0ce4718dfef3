/// <reference lib="esnext.disposable" preserve="true" />

import type { Detail, QueueStats, TracingCost, SourceLocation } from '../model/types';
import type { ZoneBatch } from '../query/zone-batch';

export interface TracerOptions {
  /**
   * The handles of one Vulkan device to trace. The tracer then uses no layer, and so makes no automatic zones.
   *
   * Without this option, it traces every Vulkan device that the process creates after its first tracer was made,
   * whichever library creates the device.
   */
  vulkan?: VulkanHandles;
  /**
   * A WebGPU `GPU` object: `navigator.gpu`, or what `create()` of the `webgpu` package returns. The tracer then times
   * the devices that are requested from it afterwards with WebGPU's own timestamp queries, on any backend and with no
   * native code. Those time only passes, and not copies or single draws.
   */
  webgpu?: object;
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
  /**
   * A flight recorder: it holds the newest records in memory for save(), up to `seconds` (default: no limit) and `bytes`
   * (default: 16,000,000). With it, `overhead` defaults to the limit of `gpu-tracer run`, and `maxRetainedZones` to 16,384.
   */
  keep?: boolean | { seconds?: number; bytes?: number };
  /** Saves what `keep` holds to a file when a zone or a frame is slow, or a device is lost. It turns `keep` on. */
  triggers?: TriggerOptions;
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
  /**
   * Labels the work of TensorFlow.js, onnxruntime, llama.cpp and three.js with its layer, node or object. Create the
   * tracer before the first model or renderer. Default: true.
   */
  names?: boolean;
  /**
   * Records the JavaScript stack of each dispatch, draw and copy that this thread encodes with WebGPU. It
   * needs the detail `dispatch` or `draw`, and costs some microseconds for each. Default: false.
   */
  stacks?: boolean;
  /**
   * Keeps the cost of tracing near this many per cent of the program's active time, by timing only a random share of the
   * command buffers in detail. Submissions and the program's own zones are always timed. A batch yields only the timed
   * zones, and its summary() counts all and estimates their totals. It needs the detail `dispatch` or `draw`. Default: no
   * limit.
   */
  overhead?: number;
  /** The most zones that may be in flight on one queue. Further zones are dropped and counted. Default: 262,144. */
  maxPendingZones?: number;
  /**
   * The most finished zones that are kept for collect(). Beyond that the oldest are evicted and counted. Default:
   * 262,144.
   */
  maxRetainedZones?: number;
}

export interface TriggerOptions {
  /**
   * The most that a zone or a label may take, with its waits. An object has a limit for each name, which may also be that
   * of a kernel. Default: no limit.
   */
  zoneMs?: number | Record<string, number>;
  /** The most time from one frame mark to the next. Default: no limit. */
  frameMs?: number;
  /** Default: true. */
  deviceLost?: boolean;
  /** Where the files go. Default: 'gpu-traces'. */
  folder?: string;
  /** Beyond this many in the folder, the oldest files that a trigger has saved are removed. Default: 10. */
  maxFiles?: number;
  /** After three files in a row, each sort of trigger saves one in this time. Default: 60,000. */
  intervalMs?: number;
  /**
   * Is called when a file is whole. Without it, a line on stderr names the file.
   *
   * @throws The call never throws in the tracer: its error becomes an uncaught exception.
   * @example
   * import { createGpuTracer } from 'gpu-tracer';
   *
   * createGpuTracer({ triggers: { zoneMs: 50, onSave: ({ file, why }) => console.warn(file, why) } });
   */
  onSave?: (saved: { file: string; why: string }) => unknown;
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
   * The queue that the buffer will be submitted to, so that the zone uses that queue's query pools. With the option
   * `vulkan`, the zone also writes no timestamp if that queue cannot be timed.
   */
  queue?: Handle;
  /** The source location to show, for wrappers and compilers. Default: the place where this name was first used. */
  source?: SourceLocation;
}

export interface WaitOptions {
  /** How long to wait for the GPU. Default: 60,000. */
  timeoutMs?: number;
}

export interface SaveOptions extends WaitOptions {
  /** Also writes the trace to this file, which appears whole or not at all. */
  output?: string;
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
  /** What tracing has cost so far. It is absent until some GPU work has finished. */
  cost?: TracingCost;
  /** With the option `triggers`: how many files were saved, and how many triggers the limit on their rate passed over. */
  triggers?: { saved: number; skipped: number };
  warnings: string[];
}

/** A tracer, from createGpuTracer(). A disabled one checks no arguments, and throws none of the errors listed here. */
export interface GpuTracer extends Disposable, AsyncDisposable {
  /**
   * Begins a zone, and returns the id to pass to endZone().
   *
   * With `options.commandBuffer`, the zone times the commands that are recorded in that buffer until endZone().
   *
   * Without it, the zone is a window: it times all GPU work that this process submits until endZone(), and gives one
   * Zone for each queue that was used. A window in which nothing is submitted causes one warning. To time commands
   * inside one WebGPU submit, use pushDebugGroup().
   *
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `name` is empty or is not a string.
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if `viewCount` or `source` is wrong, or a window has an unknown
   *   option.
   * @throws {GpuTracerError} `ERR_INVALID_HANDLE` if `commandBuffer` or `queue` is not a handle, the buffer is not
   *   being recorded on a traced device, or the option `vulkan` does not list the queue.
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @throws {GpuTracerError} `ERR_UNSUPPORTED` with the option `webgpu`, if `commandBuffer` is given.
   * @example
   * const zone = tracer.beginZone('blur', { commandBuffer });
   * vkCmdDispatch(commandBuffer, 64, 64, 1);
   * tracer.endZone(zone);
   */
  beginZone(name: string, options?: ZoneOptions): number;

  /**
   * Ends a zone that beginZone() began. By default it ends in the command buffer in which it began. Pass
   * `commandBuffer` to end it in another one, which must be submitted to the same queue.
   *
   * @throws {GpuTracerError} `ERR_UNKNOWN_ZONE` if the zone is not open in this tracer.
   * @throws {GpuTracerError} `ERR_INVALID_HANDLE` if the command buffer is not a handle, or is not being recorded on
   *   a traced device.
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @example
   * const zone = tracer.beginZone('upload');
   * await runGpuWork();
   * tracer.endZone(zone);
   */
  endZone(zone: number, commandBuffer?: Handle): void;

  /**
   * Calls `work` inside a zone, and returns its result. The zone ends when `work` returns or throws, or, if it
   * returns a promise, when that settles. A window made in this way is the parent of the windows that `work` begins.
   *
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `work` is not a function.
   * @throws Any error of beginZone(), of endZone() or of `work` itself.
   * @example
   * await tracer.zone('inference', async () => {
   *   await runGpuWork();
   * });
   */
  zone<T>(name: string, work: () => T, options?: ZoneOptions): T;

  /**
   * Calls `submit`, which must make the real vkQueueSubmit before it returns, and returns its result. A number other
   * than 0 is taken for a failed VkResult.
   *
   * With the option `vulkan`, every submission that holds zones must go through this method. The tracer uses the
   * queue only during this call, to reset queries before your work and to signal a fence after it. Without that
   * option the layer sees every submission, and this method only calls `submit`.
   *
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `submit` is not a function. With `vulkan`, also if it returns
   *   a promise, if `commandBuffers` is not an array, or if this call is inside another submit().
   * @throws {GpuTracerError} `ERR_INVALID_HANDLE`, with `vulkan`, if a handle is wrong or the queue is not in
   *   `vulkan.queues`.
   * @throws {GpuTracerError} `ERR_BUFFER_IN_FLIGHT`, with `vulkan`, if a buffer with zones is listed twice or is
   *   still executing on another queue. Nothing is submitted then.
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @throws Any error of `submit` itself.
   * @example
   * tracer.submit(queue, [commandBuffer], () => vkQueueSubmit(queue, 1, submitInfo, fence));
   */
  submit<T>(queue: Handle, commandBuffers: Handle[], submit: () => T): T;

  /**
   * With the option `vulkan`, tells the tracer that a command buffer was reset or freed, so that it releases the
   * buffer's zones. You need not call it before recording a submitted buffer again: the first new zone releases the
   * old ones.
   *
   * @throws {GpuTracerError} `ERR_INVALID_HANDLE` if `commandBuffer` is not a handle.
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @throws {GpuTracerError} `ERR_UNSUPPORTED` with the option `webgpu`.
   * @example
   * vkResetCommandBuffer(commandBuffer, 0);
   * tracer.discard(commandBuffer);
   */
  discard(commandBuffer: Handle): void;

  /**
   * Marks the end of a frame or of an iteration. `Zone.frame` counts these marks, and viewers show them.
   *
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @example
   * for (let step = 0; step < 100; step++) {
   *   await runGpuWork();
   *   tracer.frame();
   * }
   */
  frame(): void;

  /**
   * Returns an External that holds a `GpuTracer*`, for another addon that includes gpu_tracer.h. A disabled tracer
   * returns null.
   *
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @throws {GpuTracerError} `ERR_UNSUPPORTED` with the option `webgpu`.
   * @example
   * addon.setTracer(tracer.nativeHandle());
   */
  nativeHandle(): object | null;

  /**
   * Returns the zones that have finished since the last collect() or flush. It never waits for the GPU.
   *
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @example
   * for (const zone of tracer.collect()) console.log(zone.name, zone.durationNs);
   */
  collect(): ZoneBatch;

  /**
   * Waits for all work that has been submitted so far, on every queue, without blocking the event loop. It then
   * flushes the outputs and resolves to what collect() would return. Concurrent calls resolve in the order in which
   * they were made, unless one times out or is aborted first.
   *
   * Errors reject the promise. The zones that did finish are then kept for collect().
   *
   * @throws {GpuTracerError} `ERR_ABORTED` if `signal` is aborted.
   * @throws {GpuTracerError} `ERR_TIMEOUT` if work is still executing after `timeoutMs`.
   * @throws {GpuTracerError} `ERR_DEVICE_LOST` if the device was lost. Only the first flush after the loss fails.
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @example
   * await runGpuWork();
   * const batch = await tracer.flush({ timeoutMs: 5000 });
   * console.table(batch.summary());
   */
  flush(options?: WaitOptions & { signal?: AbortSignal }): Promise<ZoneBatch>;

  /**
   * Does what flush() does, but blocks the thread while it waits.
   *
   * @throws {GpuTracerError} `ERR_TIMEOUT` if work is still executing after `timeoutMs`.
   * @throws {GpuTracerError} `ERR_DEVICE_LOST` if the device was lost. Only the first flush after the loss fails.
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @throws {GpuTracerError} `ERR_UNSUPPORTED` with the option `webgpu`.
   * @example
   * console.table(tracer.flushSync().summary());
   */
  flushSync(options?: WaitOptions): ZoneBatch;

  /**
   * Waits for the work that has been submitted so far, and resolves to what the option `keep` holds, as the bytes of a
   * whole .gputrace file. It holds the event loop for about a millisecond at a time. The zones stay for collect(), and
   * tracing goes on. It also works after close(). A disabled tracer gives no bytes, and writes no file.
   *
   * @throws {GpuTracerError} `ERR_UNSUPPORTED` without the option `keep`.
   * @throws {GpuTracerError} `ERR_TIMEOUT` if work is still executing after `timeoutMs`.
   * @throws {GpuTracerError} `ERR_OUTPUT` if the file `output` cannot be written.
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
   * @example
   * import { createGpuTracer, openTrace } from 'gpu-tracer';
   *
   * const tracer = createGpuTracer({ keep: { seconds: 30 } });
   * await runGpuWork();
   * const trace = await openTrace(await tracer.save());
   * console.table((await trace.report()).zones, ['name', 'count', 'totalNs']);
   */
  save(options?: SaveOptions): Promise<Uint8Array<ArrayBuffer>>;

  /**
   * Calls `listener` with every batch of finished zones. collect() still returns the same zones. An error that the
   * listener throws becomes an uncaught exception. Returns a function that unsubscribes.
   *
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `listener` is not a function.
   * @throws {GpuTracerError} `ERR_CLOSED` if the tracer is closed.
   * @example
   * const unsubscribe = tracer.subscribe((batch) => console.log(`${batch.length} zones finished`));
   * await runGpuWork();
   * await tracer.flush();
   * unsubscribe();
   */
  subscribe(listener: (batch: ZoneBatch) => void): () => void;

  /**
   * Returns the counts of zones, the queues and the warnings since the tracer was created.
   *
   * @throws It never throws, even after close().
   * @example
   * const { dropped, warnings } = tracer.stats();
   * if (dropped > 0) console.warn(warnings.join('\n'));
   */
  stats(): TracerStats;

  /**
   * Flushes for the last time, finishes the outputs and releases the tracer's Vulkan objects. Once it resolves, the
   * device may be destroyed. It is safe to call twice. A timeout is only a warning here. Errors reject the promise.
   *
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if it is called from inside the function given to submit().
   * @example
   * const lastZones = await tracer.close();
   * console.table(lastZones.summary());
   */
  close(options?: WaitOptions): Promise<ZoneBatch>;

  /**
   * Does what close() does, but blocks the thread while it waits.
   *
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if it is called from inside the function given to submit().
   * @throws {GpuTracerError} `ERR_UNSUPPORTED` with the option `webgpu`.
   * @example
   * console.table(tracer.closeSync({ timeoutMs: 1000 }).summary());
   */
  closeSync(options?: WaitOptions): ZoneBatch;

  /**
   * Calls closeSync() at the end of the scope of a `using` declaration.
   *
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if it is called from inside the function given to submit().
   * @throws {GpuTracerError} `ERR_UNSUPPORTED` with the option `webgpu`.
   * @example
   * import { createGpuTracer } from 'gpu-tracer';
   *
   * using tracer = createGpuTracer({ output: 'app.gputrace' });
   * await runGpuWork();
   */
  [Symbol.dispose](): void;

  /**
   * Calls close() at the end of the scope of an `await using` declaration.
   *
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if it is called from inside the function given to submit().
   * @example
   * import { createGpuTracer } from 'gpu-tracer';
   *
   * await using tracer = createGpuTracer({ output: 'app.gputrace' });
   * await runGpuWork();
   */
  [Symbol.asyncDispose](): Promise<void>;
}
