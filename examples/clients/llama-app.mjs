// Greedy-decodes a few tokens of tiny.gguf on Vulkan.
// env: TOKENS=8 LAYERS=max|0 END=dispose|natural|exit VERBOSE=1 MODEL=<file>
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { getLlama } from 'node-llama-cpp';
const { env } = process;
const llama = await getLlama({
  gpu: 'vulkan',
  build: 'never',
  skipDownload: true,
  maxThreads: 1,
  logLevel: env.VERBOSE ? 'debug' : 'warn',
});
assert.equal(llama.gpu, 'vulkan');
console.log('devices', await llama.getGpuDeviceNames());
const model = await llama.loadModel({
  modelPath: env.MODEL ?? fileURLToPath(new URL('tiny.gguf', import.meta.url)),
  gpuLayers: env.LAYERS ? Number(env.LAYERS) : 'max',
});
const context = await model.createContext({ contextSize: 256, batchSize: 64 });
const out = [];
for await (const t of context
  .getSequence()
  .evaluate(model.tokenize('hello tracer'), { temperature: 0, yieldEogToken: true }))
  if (out.push(t) === Number(env.TOKENS ?? 8)) break;
console.log(`ok: gpuLayers=${model.gpuLayers} tokens=${out}`);
if (env.END === 'exit') process.exit(0);
if (env.END !== 'natural') await llama.dispose();
