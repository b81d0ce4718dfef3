// Compiles a kernel, and binds a capture's resources to it.

import { createChecked, type Device } from '../../bench/webgpu/device';
import type { Binding, Capture } from '../../capture/format';
import { COMPUTE_STAGE } from '../../sources/webgpu/api';
import { messageOf } from '../../util/errors';
import type { KernelCode } from '../../wgsl/kernel';
import { createBuffer, type Placed, submit } from './resources';

/** A kernel, and what it does with a capture's resources. It is plain data. */
export interface Program extends KernelCode {
  /** Those of the capture that it uses. */
  readonly bindings: readonly Binding[];
  /** Empty storage buffers of its own, in group 0. */
  readonly scratch: readonly { readonly binding: number; readonly bytes: number }[];
  /** The resources that it could write, and those of them on which its next run would depend. */
  readonly outputs: readonly number[];
  readonly consumed: readonly number[];
}

export interface Dispatch {
  readonly scratch: GPUBuffer[];
  readonly submit: () => void;
}

/** Rejects if WebGPU reports an error for what `action` does. */
export async function checked<T>(device: GPUDevice, action: () => T): Promise<T> {
  return (await createChecked(device as unknown as Device, 'it', '', action)).value;
}

/** It rejects with the compiler's first error. */
export async function createPipeline(
  device: GPUDevice,
  program: Program,
  { immediates }: Capture,
): Promise<GPUComputePipeline> {
  const { wgsl: code, entryPoint, constants, bindings, scratch } = program;
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  const [{ messages }, invalid] = await Promise.all([module.getCompilationInfo(), device.popErrorScope()]);
  const error = messages.find(({ type }) => type === 'error');
  if (error ?? invalid) throw new Error(error ? `line ${error.lineNum}: ${error.message}` : invalid!.message);

  const all = [
    ...bindings,
    ...scratch.map(({ binding }) => ({
      group: 0,
      binding,
      layout: { buffer: { type: 'storage' as const } },
    })),
  ];
  const groupLayout = (group: number): GPUBindGroupLayout =>
    device.createBindGroupLayout({
      entries: all.flatMap((each) =>
        each.group === group ? { ...each.layout, binding: each.binding, visibility: COMPUTE_STAGE } : [],
      ),
    });
  const layout = bindings.some((each) => each.layout)
    ? await checked(device, () =>
        device.createPipelineLayout({
          bindGroupLayouts: groupsOf(all).map(groupLayout),
          ...(immediates.length > 0 && { immediateSize: immediates.length }),
        }),
      )
    : 'auto';
  return device
    .createComputePipelineAsync({ layout, compute: { module, constants, ...(entryPoint && { entryPoint }) } })
    .catch((cause: unknown) => {
      throw new Error(messageOf(cause).split('\n')[0]);
    });
}

/** From 0 to the highest. */
const groupsOf = (all: readonly { group: number }[]): number[] =>
  Array.from({ length: Math.max(-1, ...all.map(({ group }) => group)) + 1 }, (_, group) => group);

export async function createDispatch(
  device: GPUDevice,
  program: Program,
  capture: Capture,
  placed: readonly Placed[],
): Promise<Dispatch> {
  const pipeline = await createPipeline(device, program, capture);
  return checked(device, () => {
    const scratch = program.scratch.map(({ bytes }) => createBuffer(device, bytes));
    const all = [
      ...program.bindings.map(({ group, binding, resource }) => ({
        group,
        binding,
        resource: placed[resource].binding,
      })),
      ...program.scratch.map(({ binding }, index) => ({
        group: 0,
        binding,
        resource: { buffer: scratch[index] },
      })),
    ];
    const groups = groupsOf(all).map((group) =>
      device.createBindGroup({
        layout: pipeline.getBindGroupLayout(group),
        entries: all.filter((each) => each.group === group),
      }),
    );
    const encode = (encoder: GPUCommandEncoder): void => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      groups.forEach((group, index) => pass.setBindGroup(index, group));
      if (capture.immediates.length > 0) pass.setImmediates(0, Uint8Array.from(capture.immediates));
      pass.dispatchWorkgroups(...program.workgroups);
      pass.end();
    };
    return { scratch, submit: () => submit(device, encode) };
  });
}
