// Follows a GPU object to its adapters and their devices.

import { nameOfAdapter } from '../../sources/webgpu/api';
import { intercept, oncePerClass } from '../../sources/webgpu/intercept';
import { DawnEvents } from '../../sources/webgpu/queries/dawn-events';
import { createSideTable } from '../../util/side-table';
import { isKeptDawnFlag, type Origin } from '../format';
import { pick } from './objects';

export interface WatchedDevice {
  readonly device: GPUDevice;
  readonly origin: Origin;
  readonly events: DawnEvents;
}

interface WatchedGpu {
  readonly dawnFlags: readonly string[];
  readonly events: DawnEvents;
  readonly adapterOptions?: GPURequestAdapterOptions;
  readonly onDevice: (device: WatchedDevice) => void;
}

/** By the GPU object, and by each of its adapters. */
const watched = createSideTable<WatchedGpu>();

/** The `webgpu` package describes the driver, and has the model as the device. A browser has a number there, or nothing. */
export function modelOf({ info }: GPUAdapter): string {
  return /^(0x|$)/.test(info?.device ?? '') ? nameOfAdapter(info ?? {}) : info.device.replace(/-$/, '');
}

export function limitsOf({ limits }: GPUAdapter | GPUDevice): Record<string, number> {
  const found: Record<string, number> = {};
  for (const name in limits) {
    const value: unknown = Reflect.get(limits, name);
    if (typeof value === 'number') found[name] = value;
  }
  return found;
}

const wrapAdapterClassOf = oncePerClass((prototype) =>
  intercept(prototype, watched, {
    requestDevice: ({ dawnFlags, events, adapterOptions = {}, onDevice }, { original, self, args }) =>
      events
        .learnFrom(() => original.apply(self, args) as Promise<GPUDevice>)
        .then((device) => {
          const adapter = modelOf(self as GPUAdapter);
          const origin = {
            dawnFlags,
            adapter,
            adapterOptions,
            features: [...device.features],
            limits: limitsOf(device),
          };
          onDevice({ device, origin, events });
          return device;
        }),
  }),
);

const wrapGpuClassOf = oncePerClass((prototype) =>
  intercept(prototype, watched, {
    requestAdapter(gpu, { original, self, args }) {
      const promise = gpu.events.learnFrom(() => original.apply(self, args) as Promise<GPUAdapter | null>);
      const adapterOptions = pick(args[0] as GPURequestAdapterOptions, [
        'powerPreference',
        'forceFallbackAdapter',
      ]);
      return promise.then((adapter) => {
        if (adapter) wrapAdapterClassOf(adapter);
        if (adapter) watched.set(adapter, { ...gpu, adapterOptions });
        return adapter;
      });
    },
  }),
);

/** Calls `onDevice` with each new device of this GPU object, before the program gets it. */
export function watchDevicesOf(
  gpu: object,
  flags: readonly string[],
  onDevice: WatchedGpu['onDevice'],
): void {
  if (watched.get(gpu)) return;
  wrapGpuClassOf(gpu);
  watched.set(gpu, { dawnFlags: flags.filter(isKeptDawnFlag), events: new DawnEvents(), onDevice });
}
