// Traces the zones that a C++ addon makes on its own threads: node examples/addon/main.mjs
import { createRequire } from 'node:module';
import { createGpuTracer } from 'gpu-tracer';

const addon = createRequire(import.meta.url)('../../build/Release/fill.node');

const tracer = createGpuTracer({ detail: 'zones' }); // Before the addon creates its device.
for (let frame = 0; frame < 10; frame++) addon.fill(tracer.nativeHandle());
console.table((await tracer.close()).summary(), ['name', 'count', 'totalNs', 'medianNs']);
