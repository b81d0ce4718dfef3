// What the tracers of this thread, and `gpu-tracer run`, want of the WebGPU wrapper.

import type { HostSpanRecorder } from '../../model/host-spans';
import { sharedBetweenCopies } from '../../util/shared-between-copies';
import type { WindowTracker } from './window-tracker';

export interface WebGpuRequests {
  /** How many want the stack of each dispatch, draw and copy. */
  stacks: number;
  /** The WGSL of each pipeline is to go into the trace. */
  shaders: boolean;
  /** The tracers that have a window open. Work is marked with the windows of the last one. */
  readonly trackers: WeakRef<WindowTracker>[];
  /** The classes whose encoders a copy of the package has wrapped, and those whose calls one times. */
  readonly watched: WeakSet<object>;
  readonly timed: WeakSet<object>;
  /** How many tracers see WebGPU through the layer. */
  layerTracers: number;
  /** The devices that the layer does not see, so that markers would only cost time. */
  readonly unmarked: WeakSet<object>;
  /** Tells `run` of a GPU object that a tracer of the program's times by WebGPU's own queries. */
  onQueries?: (gpu: object) => void;
  /** Where the host spans of `run` go, if it times a device of this thread by WebGPU's own queries. */
  queryRecorder?: () => HostSpanRecorder | undefined;
}

/** The copies of the package share this, so that WebGPU is wrapped only once. */
export const requests = sharedBetweenCopies<WebGpuRequests>('webgpu.2', {
  stacks: 0,
  shaders: false,
  trackers: [],
  watched: new WeakSet(),
  timed: new WeakSet(),
  layerTracers: 0,
  unmarked: new WeakSet(),
});

const SERVED = Symbol.for('gpu-tracer.served');

/**
 * jest gives each test file its own `requests`, but all the files of a process share Dawn's classes. So each file wraps
 * them again, and calls this to make the wrappers of earlier files only pass their calls on.
 */
export function takeOver(classes: object): void {
  Reflect.defineProperty(classes, SERVED, { value: requests, configurable: true });
}

export const isTakenOverByOthers = (classes: object): boolean =>
  (Reflect.get(classes, SERVED) ?? requests) !== requests;
