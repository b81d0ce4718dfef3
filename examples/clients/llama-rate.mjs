// For each line on stdin, generates tokens and prints how many a second: node llama-rate.mjs MODEL TOKENS [TRACE]
// With TRACE, a line that names a detail has that turn traced into it.
import { createInterface } from 'node:readline';
import { getLlama } from 'node-llama-cpp';

const [modelPath, tokens, output] = process.argv.slice(2);
const { createGpuTracer } = output ? await import('gpu-tracer') : {};
const first = output && createGpuTracer({ detail: 'zones' });
const llama = await getLlama({
  gpu: 'vulkan',
  build: 'never',
  skipDownload: true,
  maxThreads: 1,
  logLevel: 'disabled',
});
const model = await llama.loadModel({ modelPath, gpuLayers: 'max' });
const sequence = (await model.createContext({ contextSize: 256, batchSize: 64 })).getSequence();
await first?.close();

async function rate() {
  await sequence.clearHistory();
  const times = [];
  const generated = sequence.evaluate(model.tokenize('hello'), { temperature: 0, yieldEogToken: true });
  while (times.length <= Number(tokens) && !(await generated.next()).done) times.push(performance.now());
  await generated.return();
  return (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
}

for await (const detail of createInterface(process.stdin)) {
  const tracer = detail ? createGpuTracer({ detail, output }) : undefined;
  const tokensPerSecond = await rate();
  const zones = await tracer?.close();
  if (zones && (zones.length < Number(tokens) || zones.dropped > 0)) throw new Error('Zones were lost.');
  console.log(tokensPerSecond);
}
await llama.dispose();
