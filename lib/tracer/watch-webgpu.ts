// Connects the wrappers of WebGPU to the native library. `gpu-tracer run` preloads this, so it imports little.

import { createRequire } from 'node:module';
import type { Addon } from '../sources/native/addon';
import { type DawnAddon, isDawnAddon, onDawnLoaded } from '../sources/webgpu/dawn-flags';
import { requests } from '../sources/webgpu/requests';
import type { WebGpuClasses } from '../sources/webgpu/wrap-method';

/** Calls `wrap` with the classes of the `webgpu` package, now if it is loaded, and whenever it is loaded later. */
export function whenWebGpuLoaded(wrap: (classes: WebGpuClasses, addon: Addon) => void): void {
  const attempt = ({ exports }: DawnAddon): void => {
    const { loadNative } = require('../sources/native/load') as typeof import('../sources/native/load');
    try {
      wrap(exports.globals ?? {}, loadNative().addon);
    } catch {
      // If the native library cannot load, neither can the layer, and the summary or createGpuTracer() says why.
    }
  };
  for (const [path, addon] of Object.entries(createRequire(process.execPath).cache ?? {})) {
    if (addon && isDawnAddon(path)) attempt(addon);
  }
  onDawnLoaded(attempt);
}

/** From now on, the calls in which this thread compiles, allocates, uploads or waits become host spans. */
export function timeWebGpuCalls(): void {
  if (requests.timed) return;
  requests.timed = true;
  whenWebGpuLoaded((classes, addon) =>
    (require('../sources/webgpu/host-calls') as typeof import('../sources/webgpu/host-calls')).wrapHostCalls(
      classes,
      addon,
    ),
  );
}

/** The same, and the work that this thread encodes gets its labels, windows and stacks. */
export function watchWebGpu(): void {
  // These wrappers go on first, so that their times leave out the others.
  timeWebGpuCalls();
  if (requests.watched) return;
  requests.watched = true;
  whenWebGpuLoaded((classes, addon) =>
    (require('../sources/webgpu/encoders') as typeof import('../sources/webgpu/encoders')).wrapEncoders(
      classes,
      addon,
    ),
  );
}
