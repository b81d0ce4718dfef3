// Brings the host spans of WebGPU's calls, and the time that the wrappers take, to the layer's trace.

import { Activity } from '../../../format/records';
import type { HostSpanRecorder } from '../../../model/host-spans';
import { wrapMethod } from '../../../util/wrap-method';
import { wrapHostCalls } from '../host-calls';
import type { WebGpuClasses } from '../intercept';
import { isTakenOverByOthers, requests } from '../requests';
import { tracingTime } from '../tracing-time';
import { countDrawsOf } from '../usage/draw-counts';
import { type Usage, usageOf } from '../usage/usage';

/** That of each implementation whose calls this copy of the package has wrapped. */
export const layerUsages = new WeakMap<WebGpuClasses, Usage>();

export function wrapCalls(classes: WebGpuClasses, addon: HostSpanRecorder): void {
  // WebGPU's queries, or other wrappers, may write the same spans.
  const isLeftToOthers = (): boolean =>
    isTakenOverByOthers(classes) || (requests.layerTracers === 0 && requests.queryRecorder?.() !== undefined);
  const recorder = { ...addon, startHostSpan: () => (isLeftToOthers() ? 0 : addon.startHostSpan()) };
  const usage = usageOf(recorder);
  layerUsages.set(classes, usage);
  wrapHostCalls(classes, recorder, requests.trackers);
  for (const encoder of [classes.GPURenderPassEncoder, classes.GPURenderBundleEncoder])
    if (encoder) countDrawsOf(Object.create(encoder.prototype) as object);

  let name = 0;
  wrapMethod(
    classes.GPUQueue?.prototype,
    'submit',
    (original) =>
      function (...args) {
        if (isLeftToOthers()) return original.apply(this, args);
        addon.addTracingTime(tracingTime.take());
        const startNs = addon.startHostSpan();
        const result = original.apply(this, args);
        if (startNs === 0) return result;
        // The layer's own span of the driver's call is what explains a gap.
        const returnedMs = tracingTime.nowMs();
        const use = usage.submit().encode();
        name ||= addon.internLabel('submit');
        addon.addHostSpan(name, Activity.Other, startNs, 0, 0, 0, 0, false, 0, 0, use);
        tracingTime.addSince(returnedMs);
        return result;
      },
  );
}
