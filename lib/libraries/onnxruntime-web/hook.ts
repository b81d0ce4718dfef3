// Finds the WebAssembly module of onnxruntime-web, which no bundle exports. Its loader assigns it fields whose names
// minifiers keep. There are two builds for WebGPU: in JSEP the operators are JavaScript, and in the other they are C++.

import { wrapMethod } from '../../util/wrap-method';
import { inLayer } from '../current-layer';
import { hookMethod } from '../hook-method';
import { attempt, type Fail, watchField } from '../watching';
import { catchProfiles, labelRuns } from './profiled-runs';

interface JsepBackend {
  kernels?: Map<unknown, { kernelName?: string; kernelType?: string }>;
}

function labelKernels(backend: unknown): void {
  hookMethod<JsepBackend>(
    backend,
    'its backend',
    'computeKernel',
    (compute) =>
      function (...args) {
        const kernel = this.kernels?.get(args[0]);
        return inLayer(kernel?.kernelName || kernel?.kernelType || '', () => compute.apply(this, args));
      },
  );
}

/** Calls `hook` with the arguments of each call of a method that `module` is yet to get. */
function watchCalls(module: object, name: string, fail: Fail, hook: (args: unknown[]) => void): void {
  watchField(module, name, fail, () =>
    wrapMethod(module, name, (original) => (...args) => {
      attempt(fail, () => hook(args));
      return original.apply(module, args);
    }),
  );
}

export function watchOnnxruntimeWeb(fail: Fail): void {
  watchField(Object.prototype, 'mountExternalData', fail, (module) => {
    // A page may hold several copies.
    watchOnnxruntimeWeb(fail);
    const profiles = catchProfiles();
    watchCalls(module, 'webgpuInit', fail, () => labelRuns(module, profiles, fail));
    watchCalls(
      module,
      'jsepInit',
      fail,
      ([kind, parts]) => kind === 'webgpu' && labelKernels((parts as unknown[])[0]),
    );
  });
}
