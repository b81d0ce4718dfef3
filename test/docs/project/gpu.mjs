// A WebGPU device with one kernel.
import { create, globals } from 'webgpu';

export async function openGpu(gpu = create([])) {
  // It must stay reachable for as long as the device is in use.
  globalThis.keptGpu = gpu;
  const device = await (await gpu.requestAdapter()).requestDevice();
  const module = device.createShaderModule({
    code: `@group(0) @binding(0) var<storage, read_write> values: array<f32>;
      @compute @workgroup_size(64) fn blur(@builtin(global_invocation_id) id: vec3u) { values[id.x] += 1; }`,
  });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const { STORAGE, COPY_DST } = globals.GPUBufferUsage;
  const buffer = device.createBuffer({ size: 1 << 16, usage: STORAGE | COPY_DST });
  const entries = [{ binding: 0, resource: { buffer } }];
  const bindGroup = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });

  function work() {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    pass.dispatchWorkgroups(256);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
  return { device, buffer, work };
}
