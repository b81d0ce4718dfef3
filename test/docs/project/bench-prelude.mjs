// What docs/guides/benchmarking.md says its examples start from.
import { createGpuTracer } from 'gpu-tracer';
import { openGpu } from './gpu.mjs';

const tracer = createGpuTracer();
const { device, buffer, work } = await openGpu();
Object.assign(globalThis, { tracer, device, buffer, naive: () => (work(), work()), tiled: work });
