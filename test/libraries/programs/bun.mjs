// Dispatches a labelled kernel, and copies from inside a built-in function.
import { create, globals } from 'webgpu';

globalThis.gpu = create([]);
const device = await (await globalThis.gpu.requestAdapter()).requestDevice();
const buffer = device.createBuffer({ size: 256, usage: globals.GPUBufferUsage.COPY_DST });
const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn main() {}' });
const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass({ label: 'pass' });
pass.setPipeline(device.createComputePipeline({ label: 'work', layout: 'auto', compute: { module } }));
pass.dispatchWorkgroups(1);
pass.end();
[buffer].forEach((each) => encoder.clearBuffer(each));
device.queue.submit([encoder.finish()]);
await device.queue.onSubmittedWorkDone();
device.destroy();
