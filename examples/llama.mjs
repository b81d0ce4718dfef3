// Traces llama.cpp while it generates tokens, and prints its ten costliest kernels.
//   node examples/llama.mjs [MODEL.gguf]     without a model, it makes a tiny one of random weights
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { createGpuTracer } from 'gpu-tracer';
import { getLlama } from 'node-llama-cpp';

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const modelPath = process.argv[2] ?? here('tiny.gguf');
if (!process.argv[2]) execFileSync(process.execPath, [here('clients/make-gguf.mjs'), modelPath]);

process.env.GGML_VK_VISIBLE_DEVICES ??= '0'; // Without it, llama.cpp passes over a software driver.

const tracer = createGpuTracer(); // Before the device is created.
const llama = await getLlama({ gpu: 'vulkan', build: 'never', skipDownload: true });
const model = await llama.loadModel({ modelPath, gpuLayers: 'max' });
const context = await model.createContext({ contextSize: 256 });

await tracer.zone('generate', async () => {
  const prompt = model.tokenize('once upon a time');
  const tokens = [];
  for await (const token of context.getSequence().evaluate(prompt, { yieldEogToken: true })) {
    tracer.frame();
    if (tokens.push(token) === 16) break;
  }
});

const kernels = (await tracer.close()).summary().filter((row) => row.kind === 'dispatch');
console.table(kernels.slice(0, 10), ['name', 'count', 'totalNs', 'medianNs']);
await llama.dispose();
