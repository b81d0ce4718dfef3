// Notices a WebGPU that a program installs as navigator.gpu, as bun-webgpu does. To use it, the program has to read the
// global `navigator`, so that is where this looks.

import { onAddonLoaded } from '../sources/webgpu/dawn-flags';

function watchGlobal(listener: (gpu: object) => void): void {
  const original = Object.getOwnPropertyDescriptor(globalThis, 'navigator') ?? {
    writable: true,
    configurable: true,
  };
  if (!original.configurable) return;
  let value: unknown = original.value;
  const store = (assigned: unknown): unknown => (value = assigned);
  Object.defineProperty(globalThis, 'navigator', {
    configurable: true,
    enumerable: original.enumerable,
    set: original.writable ? store : original.set,
    get() {
      const navigator: unknown = original.get ? original.get.call(globalThis) : value;
      const gpu = (navigator as { gpu?: { requestAdapter?: unknown } } | null | undefined)?.gpu;
      if (typeof gpu?.requestAdapter === 'function') listener(gpu);
      return navigator;
    },
  });
}

/** Calls `listener` whenever the program is about to use navigator.gpu. */
export function watchNavigatorGpu(listener: (gpu: object) => void): void {
  if ('navigator' in globalThis) return watchGlobal(listener);
  // Node 20 has no such global, and a program may test for one. So it is added only once another WebGPU has been loaded.
  onAddonLoaded((path, isDawn) => {
    if (!isDawn && /dawn|wgpu|webgpu/i.test(path) && !('navigator' in globalThis)) watchGlobal(listener);
  });
}
