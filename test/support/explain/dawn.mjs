// WebGPU from the examples' copy of the `webgpu` package.
import { createRequire } from 'node:module';

const { create, globals } = await import(
  createRequire(new URL('../../../examples/', import.meta.url)).resolve('webgpu')
);
export const gpu = (globalThis.gpu = create([]));
export const { GPUBufferUsage, GPUMapMode, GPUShaderStage, GPUTextureUsage } = globals;
