// Follows a GPU object to its adapters and their devices, and asks for the feature timestamp-query on the way.

import { messageOf } from '../../../util/errors';
import { type Adapter, type Device, INSIDE_PASSES, nameOfAdapter, TIMESTAMP_QUERY } from '../api';
import { intercept, oncePerClass } from '../intercept';
import { withoutBunRounding } from './bun-webgpu';
import { DawnEvents } from './dawn-events';
import { timeDevice, type WatchedGpu, wrapQueueClassOf } from './device';
import { hideFeatures } from './hidden-feature';
import { inProgramCalls, isIterable, withMember } from './own-calls';
import { source } from './source';

/** By the GPU object, and by each of its adapters. */
const watched = new WeakMap<object, WatchedGpu>();
let lastGpuId = 0;

function warnUntimed(gpu: WatchedGpu, adapter: Adapter, why: string): void {
  source.warn(
    gpu.id,
    `The WebGPU device on ${nameOfAdapter(adapter.info ?? {})} is not traced, because ${why}.`,
  );
}

async function requestTimedDevice(
  gpu: WatchedGpu,
  adapter: Adapter,
  descriptor: { requiredFeatures?: unknown },
  request: (descriptor: object) => Promise<Device>,
): Promise<Device> {
  const { requiredFeatures = [] } = descriptor;
  // WebGPU refuses anything else with an error of its own.
  if (!isIterable(requiredFeatures)) return request(descriptor);
  const asked = [...requiredFeatures];
  const added = [TIMESTAMP_QUERY, INSIDE_PASSES].filter(
    (name) => adapter.features.has(name) && !asked.includes(name),
  );
  const amended = withMember(withoutBunRounding(adapter, descriptor), 'requiredFeatures', [
    ...asked,
    ...added,
  ]);
  const { aroundRequest = (make) => make() } = gpu;
  const device = await aroundRequest(() => gpu.events.learnFrom(() => request(amended)));
  wrapQueueClassOf(device.queue);
  const failure = await timeDevice(device, adapter.info ?? {}, gpu).catch(messageOf);
  if (failure) warnUntimed(gpu, adapter, failure);
  if (added.length > 0) hideFeatures(device, added);
  return device;
}

const wrapAdapterClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(watched), {
    requestDevice(gpu, { original, self, args }) {
      const [adapter, [descriptor = {}]] = [self as Adapter, args];
      if (!source.wantedOf(gpu.id) || typeof descriptor !== 'object') return original.apply(self, args);
      if (adapter.features.has(TIMESTAMP_QUERY))
        return requestTimedDevice(
          gpu,
          adapter,
          descriptor ?? {},
          (amended) => original.call(self, amended) as Promise<Device>,
        );
      warnUntimed(
        gpu,
        adapter,
        `it lacks the feature "${TIMESTAMP_QUERY}". A newer browser or driver may have it`,
      );
      return (original.apply(self, args) as Promise<Device>).then(
        (device) => (wrapQueueClassOf(device.queue), device),
      );
    },
  }),
);

const wrapGpuClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(watched), {
    requestAdapter: (gpu, { original, self, args }) =>
      gpu.events
        .learnFrom(() => original.apply(self, args) as Promise<Adapter | null>)
        .then((adapter) => {
          if (adapter) wrapAdapterClassOf(adapter);
          if (adapter) watched.set(adapter, gpu);
          else if (source.wantedOf(gpu.id))
            source.warn(gpu.id, 'WebGPU found no adapter for a call of requestAdapter().');
          return adapter;
        }),
  }),
);

/** Its new adapters are left alone. */
export function unwatchGpu(gpu: object | undefined): void {
  watched.delete(gpu!);
}

/** From now on, devices from this object's new adapters are timed while a client wants that. */
export function watchGpu(gpu: object): WatchedGpu {
  wrapGpuClassOf(gpu);
  if (!watched.has(gpu)) watched.set(gpu, { id: ++lastGpuId, object: gpu, events: new DawnEvents() });
  return watched.get(gpu)!;
}
