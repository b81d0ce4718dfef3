// Connects the wrapper of WebGPU to the native library. `gpu-tracer run` preloads this, so it imports little.

import { createRequire } from 'node:module';
import { type DawnAddon, isDawnAddon, onDawnLoaded } from '../sources/webgpu/dawn-flags';
import { requests } from '../sources/webgpu/requests';

function wrap({ exports }: DawnAddon): void {
  const { loadNative } = require('../sources/native/load') as typeof import('../sources/native/load');
  const { wrapEncoders } =
    require('../sources/webgpu/encoders') as typeof import('../sources/webgpu/encoders');
  try {
    wrapEncoders(exports.globals ?? {}, loadNative().addon);
  } catch {
    // If the native library cannot load, neither can the layer, and the summary or createGpuTracer() says why.
  }
}

/** Wraps the classes of the `webgpu` package, now if it is loaded, and whenever it is loaded later. */
export function watchWebGpu(): void {
  if (requests.watched) return;
  requests.watched = true;
  for (const [path, addon] of Object.entries(createRequire(process.execPath).cache ?? {})) {
    if (addon && isDawnAddon(path)) wrap(addon);
  }
  onDawnLoaded(wrap);
}
