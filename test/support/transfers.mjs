// Moves known numbers of bytes through WebGPU, and prints what it read back.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const examples = createRequire(new URL('../../examples/package.json', import.meta.url));
const { create, globals } = await import(pathToFileURL(examples.resolve('webgpu')));
const { GPUBufferUsage: Usage, GPUTextureUsage, GPUMapMode } = globals;

globalThis.gpu = create([]);
const device = await (await globalThis.gpu.requestAdapter()).requestDevice();
const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
const size = [64, 32];
const [first, second] = [0, 1].map(() => device.createTexture({ size, format: 'rgba16float', usage }));
const storage = device.createBuffer({ size: 4000, usage: Usage.STORAGE | Usage.COPY_DST });
const result = device.createBuffer({ size: 16_384, usage: Usage.MAP_READ | Usage.COPY_DST });
const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn nothing() {}' });
await device.createComputePipelineAsync({ layout: 'auto', compute: { module } });

device.queue.writeBuffer(storage, 0, new Float32Array(1200), 200);
device.queue.writeTexture({ texture: first }, new Uint8Array(1 << 20).fill(7), { bytesPerRow: 512 }, size);
const filled = device.createBuffer({ size: 2400, usage: Usage.STORAGE, mappedAtCreation: true });
new Uint8Array(filled.getMappedRange()).fill(3);
filled.unmap();
const encoder = device.createCommandEncoder();
encoder.copyTextureToTexture({ texture: first }, { texture: second }, size);
encoder.copyTextureToBuffer({ texture: second }, { buffer: result, bytesPerRow: 512 }, size);
device.queue.submit([encoder.finish()]);
await result.mapAsync(GPUMapMode.READ, 8);
const twice = await result.mapAsync(GPUMapMode.READ).catch(({ name }) => name);
console.log(`read ${new Uint8Array(result.getMappedRange(8))[0]}, and then ${twice}`);
// Neither of these uploads anything.
for (const buffer of [filled, result]) buffer.unmap();
device.destroy();
