// Traces a WebGPU program: twenty steps of a small particle simulation.
//   node examples/webgpu.mjs          prints where the GPU's time went
//   node examples/webgpu.mjs FILE     saves a trace for `gpu-tracer report` instead
import { createGpuTracer, webgpuFlags } from 'gpu-tracer';
import { create, globals } from 'webgpu';

const output = process.argv[2];
const tracer = createGpuTracer({ output }); // Before the device is created.
const gpu = create(webgpuFlags); // With these flags, zones get their WGSL names.
globalThis.gpu = gpu; // It must stay reachable for as long as the device is in use.
const adapter = await gpu.requestAdapter();
if (!adapter) throw new Error('WebGPU finds no GPU. `npm run demo` runs this example on a software driver.');
const device = await adapter.requestDevice();

const COUNT = 2048;
const module = device.createShaderModule({
  code: `
    struct Particle { position: vec2f, velocity: vec2f }
    @group(0) @binding(0) var<storage, read_write> particles: array<Particle, ${COUNT}>;

    @compute @workgroup_size(64) fn scatter(@builtin(global_invocation_id) id: vec3u) {
      let i = f32(id.x);
      particles[id.x].position = sqrt(i / ${COUNT}) * vec2f(cos(i * 2.4), sin(i * 2.4));
    }
    @compute @workgroup_size(64) fn attract(@builtin(global_invocation_id) id: vec3u) {
      var force = vec2f();
      for (var other = 0; other < ${COUNT}; other++) {
        let offset = particles[other].position - particles[id.x].position;
        force += offset * pow(dot(offset, offset) + 0.01, -1.5);
      }
      particles[id.x].velocity += force * 1e-6;
    }
    @compute @workgroup_size(64) fn advance(@builtin(global_invocation_id) id: vec3u) {
      particles[id.x].position += particles[id.x].velocity;
    }`,
});
const particles = device.createBuffer({ size: COUNT * 16, usage: globals.GPUBufferUsage.STORAGE });

function kernel(entryPoint) {
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint } });
  const entries = [{ binding: 0, resource: { buffer: particles } }];
  return { pipeline, group: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }) };
}

function submit(...kernels) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  for (const { pipeline, group } of kernels) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(COUNT / 64);
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
}

const [scatter, attract, advance] = ['scatter', 'attract', 'advance'].map(kernel);
submit(scatter);
for (let step = 0; step < 20; step++) {
  // Every dispatch is timed by itself. A zone of our own groups the work submitted inside it.
  tracer.zone('step', () => submit(attract, advance));
  tracer.frame();
  await device.queue.onSubmittedWorkDone();
}

const zones = await tracer.close();
if (!output) console.table(zones.summary(), ['name', 'kind', 'count', 'totalNs', 'medianNs']);
device.destroy();
