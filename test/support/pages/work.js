// A classic script, so that every kind of frame and Worker can load it.

/** Submits `count` dispatches of a kernel with this name. Resolves, once they have run, to a function that submits more. */
globalThis.work = async (name, count = 1, rounds = 100) => {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const code = `
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @workgroup_size(64) @compute fn main() {
      for (var i = 0u; i < ${rounds}u; i++) { data[0] = (data[0] ^ (data[0] >> 13u)) * 1664525u + 1u; }
    }`;
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ label: name, layout: 'auto', compute: { module } });
  const buffer = device.createBuffer({ size: 4, usage: globalThis.GPUBufferUsage.STORAGE });
  const entries = [{ binding: 0, resource: { buffer } }];
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  function submit() {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
  for (let i = 0; i < count; i++) submit();
  await device.queue.onSubmittedWorkDone();
  return Object.assign(submit, { device });
};
