// What docs/benchmarking.md says its examples start from.
import { createGpuTracer } from 'gpu-tracer';
import { openGpu } from './gpu.mjs';

const tracer = createGpuTracer();
const { work } = await openGpu();
Object.assign(globalThis, { tracer, naive: () => (work(), work()), tiled: work });
