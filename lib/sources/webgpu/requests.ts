// What the tracers of this thread, and `gpu-tracer run`, want of the WebGPU wrapper.

import type { HostSpanRecorder } from '../../model/host-spans';

/** Says in which windows work is being encoded. */
export interface WindowTracker {
  /** The text of a marker that lists them, outermost first. It is empty if there are none. */
  windowsOfEncodedWork(): string;
}

export interface WebGpuRequests {
  /** How many want the stack of each dispatch, draw and copy. */
  stacks: number;
  /** The WGSL of each pipeline is to go into the trace. */
  shaders: boolean;
  /** The tracers that have a window open. Work is marked with the windows of the last one. */
  readonly trackers: WeakRef<WindowTracker>[];
  /** A copy of the package has begun to watch for Dawn, to wrap its encoders. */
  watched: boolean;
  /** The same, to time its calls. */
  timed?: boolean;
  /** Where the host spans of `run` go, if it times a device of this thread by WebGPU's own queries. */
  queryRecorder?: () => (HostSpanRecorder & { addTracingTime(ns: number): void }) | undefined;
}

const KEY = Symbol.for('gpu-tracer.webgpu.1');

/** `run` and the program may each load a copy of the package. They share this, so that WebGPU is wrapped only once. */
export const requests = (Reflect.get(process, KEY) as WebGpuRequests | undefined) ?? create();

function create(): WebGpuRequests {
  const value = { stacks: 0, shaders: false, trackers: [], watched: false };
  Reflect.defineProperty(process, KEY, { value });
  return value;
}
