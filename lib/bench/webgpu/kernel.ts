import type { Device, GpuBuffer } from './device';

/** The most that WebGPU's default limits allow. */
export const WORKGROUP_SIZE = 256;
/** The largest power of two that WebGPU's default limits allow in one dimension of a dispatch. */
const MAX_COLUMNS = 32_768;

/** Submits one command buffer with `dispatches` dispatches. `workgroups` must be a power of two. */
export type SubmitKernel = (workgroups: number, dispatches?: number) => void;

/** Compiles the WGSL function `entryPoint`, and binds `buffers` to it in order. */
export function createKernel(
  device: Device,
  code: string,
  entryPoint: string,
  buffers: readonly GpuBuffer[],
): SubmitKernel {
  const pipeline = device.createComputePipeline({
    label: `gpu-tracer: ${entryPoint}`,
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }), entryPoint },
  });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
  });
  return (workgroups, dispatches = 1) => {
    const columns = Math.min(workgroups, MAX_COLUMNS);
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    for (let i = 0; i < dispatches; i++) pass.dispatchWorkgroups(columns, workgroups / columns);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
