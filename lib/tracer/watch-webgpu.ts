// Connects the wrappers of WebGPU to the native library. `gpu-tracer run` preloads this, so it imports little.

import type { Addon } from '../sources/native/addon';
import { type DawnAddon, loadedDawnAddons, onDawnLoaded } from '../sources/webgpu/dawn-flags';
import { requests, takeOver } from '../sources/webgpu/requests';
import type { WebGpuClasses } from '../sources/webgpu/intercept';

type Wrap = (classes: WebGpuClasses, addon: Addon) => void;

function attempt(wrap: Wrap, { exports }: DawnAddon): void {
  const { loadNative } = require('../sources/native/load') as typeof import('../sources/native/load');
  try {
    wrap(exports.globals ?? {}, loadNative().addon);
  } catch {
    // If the native library cannot load, neither can the layer, and the summary or createGpuTracer() says why.
  }
}

/** Calls `wrap` with the classes of the `webgpu` package, now if it is loaded, and whenever it is loaded later. */
export function whenWebGpuLoaded(wrap: Wrap): void {
  for (const dawn of loadedDawnAddons()) attempt(wrap, dawn);
  onDawnLoaded((dawn) => attempt(wrap, dawn));
}

const wrapCalls: Wrap = (classes, addon) => {
  if (requests.timed.has(classes)) return;
  requests.timed.add(classes);
  takeOver(classes);
  (require('../sources/webgpu/layer/calls') as typeof import('../sources/webgpu/layer/calls')).wrapCalls(
    classes,
    addon,
  );
};

const wrapAll: Wrap = (classes, addon) => {
  // These wrappers go on first, so that their times leave out the others.
  wrapCalls(classes, addon);
  if (requests.watched.has(classes)) return;
  requests.watched.add(classes);
  (
    require('../sources/webgpu/layer/encoders') as typeof import('../sources/webgpu/layer/encoders')
  ).wrapEncoders(classes, addon);
};

/**
 * From now on, the calls in which this thread compiles, allocates, uploads or waits become host spans. With `marks`, the
 * work that it encodes also gets its labels, windows and stacks.
 */
export function watchDawn(dawn: DawnAddon, marks: boolean): void {
  attempt(marks ? wrapAll : wrapCalls, dawn);
}

let watches = false;

/** Does what watchDawn() does with marks, for every copy of Dawn. */
export function watchWebGpu(): void {
  if (!watches) whenWebGpuLoaded(wrapAll);
  watches = true;
}
