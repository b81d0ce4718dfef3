// Brings the host spans of WebGPU's calls, and the time that the wrappers take, to the layer's trace.

import type { HostSpanRecorder } from '../../../model/host-spans';
import { wrapMethod } from '../../../util/wrap-method';
import { wrapHostCalls } from '../host-calls';
import type { WebGpuClasses } from '../intercept';
import { isTakenOverByOthers, requests } from '../requests';
import { tracingTime } from '../tracing-time';

export function wrapCalls(classes: WebGpuClasses, addon: HostSpanRecorder): void {
  // WebGPU's queries, or other wrappers, may write the same spans.
  const isLeftToOthers = (): boolean =>
    isTakenOverByOthers(classes) || (requests.layerTracers === 0 && requests.queryRecorder?.() !== undefined);
  const startHostSpan = (): number => (isLeftToOthers() ? 0 : addon.startHostSpan());
  wrapHostCalls(classes, { ...addon, startHostSpan }, requests.trackers);
  wrapMethod(
    classes.GPUQueue?.prototype,
    'submit',
    (original) =>
      function (...args) {
        if (!isLeftToOthers()) addon.addTracingTime(tracingTime.take());
        return original.apply(this, args);
      },
  );
}
