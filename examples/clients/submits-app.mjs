// Submits tiny dispatches as fast as it can, one submit ahead of the GPU, and prints how many submits it made a second:
// node submits-app.mjs SUBMITS DISPATCHES_IN_EACH [turns]
// With `turns` it does that once for each line on stdin.
import { createInterface } from 'node:readline';
import { create, globals } from 'webgpu';

const WARM_UP_SUBMITS = 200;
const [submits, dispatches] = process.argv.slice(2, 4).map(Number);

// Dawn shuts down if this object is collected.
const gpu = (globalThis.gpu = create([]));
const device = await (await gpu.requestAdapter()).requestDevice();
const code = `
  @group(0) @binding(0) var<storage, read_write> cells: array<f32>;
  @compute @workgroup_size(64) fn relax(@builtin(global_invocation_id) id: vec3u) {
    var x = cells[id.x];
    for (var i = 0; i < 300; i++) { x = x * 0.5 + 1.0; }
    cells[id.x] = x;
  }`;
const pipeline = device.createComputePipeline({
  layout: 'auto',
  compute: { module: device.createShaderModule({ code }) },
});
const buffer = device.createBuffer({ size: 256, usage: globals.GPUBufferUsage.STORAGE });
const group = device.createBindGroup({
  layout: pipeline.getBindGroupLayout(0),
  entries: [{ binding: 0, resource: { buffer } }],
});

async function rate(count) {
  const startMs = performance.now();
  let previous;
  for (let submit = 0; submit < count; submit++) {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    for (let i = 0; i < dispatches; i++) pass.dispatchWorkgroups(1);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await previous;
    previous = device.queue.onSubmittedWorkDone();
  }
  await previous;
  return (1000 * count) / (performance.now() - startMs);
}

await rate(WARM_UP_SUBMITS);
const turns =
  process.argv[4] === 'turns' ? createInterface(process.stdin)[Symbol.asyncIterator]() : [''].values();
while (!(await turns.next()).done) console.log(await rate(submits));
device.destroy();
