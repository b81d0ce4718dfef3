// The WebGPU client with a tracer added. It also notes the host's time around each frame, and prints all as JSON.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { createGpuTracer, webgpuFlags } from 'gpu-tracer';

const client = new URL('../../examples/clients/webgpu-app.mjs', import.meta.url);
const { globals } = await import(pathToFileURL(createRequire(client).resolve('webgpu')));

const frames = [];
const queue = globals.GPUQueue.prototype;
const { submit, onSubmittedWorkDone } = queue;
Object.defineProperty(queue, 'submit', {
  value(...args) {
    frames.push({ beforeNs: `${process.hrtime.bigint()}` });
    return submit.apply(this, args);
  },
});
Object.defineProperty(queue, 'onSubmittedWorkDone', {
  async value() {
    await onSubmittedWorkDone.call(this);
    frames.at(-1).afterNs = `${process.hrtime.bigint()}`;
    tracer.frame();
  },
});

const tracer = createGpuTracer({ detail: process.env.DETAIL });
process.env.DAWN_FLAGS = [...webgpuFlags, 'disable-dawn-features=timestamp_quantization'].join(';');
await import(client);
const zones = [...(await tracer.close())];
console.log(`\nresult: ${JSON.stringify({ frames, zones, stats: tracer.stats() })}`);
