// A WebGPU program with one kernel that has no name, for before-and-after pairs. Of its 30 runs, 25 are small and 5 are
// large. Its arguments are factors, such as `runs=3`:
//
//   code    The shader is edited to do this much more work.
//   runs    The kernel runs this much more often.
//   work    Every run does this much more work, with the same shader and shape.
//   large   Only the large runs do.
//
// `rounds=N` sets the length of the kernel's loop before those factors.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const given = Object.fromEntries(process.argv.slice(2).map((argument) => argument.split('=')));
const { code = 1, runs = 1, work = 1, large = 1, rounds = 100 } = given;
const SIDE = 128;

const examples = createRequire(new URL('../../examples/package.json', import.meta.url));
const webgpu = await import(pathToFileURL(examples.resolve('webgpu')));
const { STORAGE, UNIFORM, COPY_DST } = webgpu.globals.GPUBufferUsage;
globalThis.gpu = webgpu.create([]);
const device = await (await globalThis.gpu.requestAdapter()).requestDevice();

const module = device.createShaderModule({
  code: `
    @group(0) @binding(0) var<storage, read> factors: array<f32>;
    @group(0) @binding(1) var<storage, read_write> product: array<f32>;
    @group(0) @binding(2) var<uniform> rounds: u32;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) at: vec3u) {
      var total = 0.0;
      for (var round = 0u; round < rounds * ${code}u; round++) {
        let k = round % ${SIDE}u;
        total += factors[at.y * ${SIDE}u + k] * factors[k * ${SIDE}u + at.x];
      }
      product[at.y * ${SIDE}u + at.x] = total;
    }`,
});
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
const matrices = [0, 1].map(() => device.createBuffer({ size: 4 * SIDE * SIDE, usage: STORAGE }));

function bindGroupFor(factor) {
  const uniform = device.createBuffer({ size: 4, usage: UNIFORM | COPY_DST });
  device.queue.writeBuffer(uniform, 0, Uint32Array.of(Math.round(rounds * factor)));
  return device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [...matrices, uniform].map((buffer, binding) => ({ binding, resource: { buffer } })),
  });
}
const [smallGroup, largeGroup] = [bindGroupFor(work), bindGroupFor(work * large)];

for (let run = 0; run < 30 * runs; run++) {
  const isLarge = run % 6 === 5;
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, isLarge ? largeGroup : smallGroup);
  pass.dispatchWorkgroups(SIDE / 8, isLarge ? SIDE / 8 : 2);
  pass.end();
  device.queue.submit([encoder.finish()]);
  await device.queue.onSubmittedWorkDone();
}
device.destroy();
