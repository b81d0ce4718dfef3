// For each line on stdin, generates tokens and prints how many a second: node llama-rate.mjs MODEL TOKENS
import { createInterface } from 'node:readline';
import { getLlama } from 'node-llama-cpp';

const [modelPath, tokens] = process.argv.slice(2);
const llama = await getLlama({
  gpu: 'vulkan',
  build: 'never',
  skipDownload: true,
  maxThreads: 1,
  logLevel: 'disabled',
});
const model = await llama.loadModel({ modelPath, gpuLayers: 'max' });
const sequence = (await model.createContext({ contextSize: 256, batchSize: 64 })).getSequence();

async function rate() {
  await sequence.clearHistory();
  const times = [];
  const generated = sequence.evaluate(model.tokenize('hello'), { temperature: 0, yieldEogToken: true });
  while (times.length <= Number(tokens) && !(await generated.next()).done) times.push(performance.now());
  await generated.return();
  return (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
}

const lines = createInterface(process.stdin)[Symbol.asyncIterator]();
while (!(await lines.next()).done) console.log(await rate());
await llama.dispose();
