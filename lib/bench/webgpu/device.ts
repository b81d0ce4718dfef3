// The part of WebGPU that the cache flush and the probe use. The package has no dependency to take these types from.

import { GpuTracerError } from '../../util/errors';
import type { WebGpuDevice } from '../types';

export const BufferUsage = { CopyDestination: 0x8, Uniform: 0x40, Storage: 0x80 } as const;

export interface GpuBuffer {
  destroy(): void;
}

export interface Queue {
  submit(commandBuffers: object[]): void;
  writeBuffer(buffer: GpuBuffer, offset: number, data: ArrayBufferView): void;
}

interface ComputePass {
  setPipeline(pipeline: object): void;
  setBindGroup(index: number, group: object): void;
  dispatchWorkgroups(x: number, y: number): void;
  end(): void;
}

export interface Device {
  readonly queue: Queue;
  createBuffer(descriptor: { label: string; size: number; usage: number }): GpuBuffer;
  createShaderModule(descriptor: { code: string }): object;
  createComputePipeline(descriptor: object): { getBindGroupLayout(index: number): object };
  createBindGroup(descriptor: object): object;
  createCommandEncoder(): { beginComputePass(): ComputePass; finish(): object };
  pushErrorScope(filter: string): void;
  popErrorScope(): Promise<{ message: string } | null>;
}

export function isWebGpuDevice(value: unknown): value is Device {
  return typeof (value as WebGpuDevice | null | undefined)?.createComputePipeline === 'function';
}

export type Allocate = (size: number, usage: number) => GpuBuffer;

/** Remembers the result of `compute` for each device. After a failure, the next call tries again. */
export function oncePerDevice<T, Rest extends unknown[]>(
  compute: (device: Device, ...rest: Rest) => Promise<T>,
): typeof compute {
  const results = new WeakMap<Device, Promise<T>>();
  return (device, ...rest) => {
    let result = results.get(device);
    if (!result) {
      results.set(device, (result = compute(device, ...rest)));
      result.catch(() => results.delete(device));
    }
    return result;
  };
}

/**
 * Calls `create`, and rejects if WebGPU reports an error for it. WebGPU itself would only skip the work, and pass the
 * error to the program's own handler. `advice` ends the message of the rejection. `destroy` destroys the buffers that
 * `create` allocated.
 */
export async function createChecked<T>(
  device: Device,
  purpose: string,
  advice: string,
  create: (allocate: Allocate) => T,
): Promise<{ value: T; destroy: () => void }> {
  const buffers: GpuBuffer[] = [];
  const destroy = (): void => buffers.forEach((buffer) => buffer.destroy());
  const allocate: Allocate = (size, usage) => {
    const buffer = device.createBuffer({ label: `gpu-tracer: ${purpose}`, size, usage });
    buffers.push(buffer);
    return buffer;
  };

  // The innermost scope is popped first, and a lack of memory is the cause of the validation errors that follow it.
  const filters = ['validation', 'internal', 'out-of-memory'];
  for (const filter of filters) device.pushErrorScope(filter);
  let value: T;
  let errors: Promise<{ message: string } | null>[];
  try {
    value = create(allocate);
  } finally {
    errors = filters.map(() => device.popErrorScope());
  }
  const error = (await Promise.all(errors)).find(Boolean);
  if (!error) return { value, destroy };
  destroy();
  throw new GpuTracerError(
    'ERR_WEBGPU',
    `The WebGPU device cannot run ${purpose}: ${error.message.split('\n')[0].replace(/\.$/, '')}. ${advice}`,
  );
}
