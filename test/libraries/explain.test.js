// Every compute kernel of real libraries replays with the same outputs, and is counted.
const path = require('node:path');
const { condaLavapipe } = require('../support/drivers');
const { programOf } = require('../support/explain/run');
const { findChromium } = require('../support/outputs/browser');
const { LOOPBACK_ONLY } = require('../support/pages/run');
const { useSite } = require('../support/pages/site');
const { run } = require('../support/process');
const { read } = require('./page-support');

const programs = path.join(__dirname, 'programs');
const urlOf = useSite(
  programs,
  Object.fromEntries(['ml-worker.html', 'ml-worker.mjs'].map((file) => [file, read(file)])),
);

async function everyKernel(words, env) {
  const [node, ...args] = programOf('every-kernel.js', ...words);
  const { stdout, stderr } = await run(node, args, { cwd: programs, env });
  if (!stdout) throw new Error(stderr);
  const { problems, refusals, kernels } = JSON.parse(stdout);
  expect([...problems, ...refusals]).toEqual([]);
  for (const kernel of kernels) {
    expect(kernel).toMatchObject({ name: kernel.name, outputs: 'same', warnings: [] });
    expect(kernel.counts.bytesWritten).toBeGreaterThan(0);
  }
  return kernels;
}

const namesOf = (kernels) => [...new Set(kernels.map(({ name }) => name))];

test('TensorFlow.js', async () => {
  const kernels = await everyKernel([process.execPath, 'tfjs.mjs'], condaLavapipe());
  expect(namesOf(kernels)).toEqual(
    expect.arrayContaining(['Conv2DMMProgram', 'Pool2DProgram', 'MatMulReduceProgram']),
  );
});

test('three.js', async () => {
  const kernels = await everyKernel([process.execPath, 'three.mjs'], { ...condaLavapipe(), COMPUTE: '1' });
  expect(kernels).toMatchObject([
    { name: expect.stringContaining('count_up'), counts: { invocations: 64, bytesWritten: 256 } },
  ]);
});

test('onnxruntime-web in a Worker', async () => {
  const kernels = await everyKernel([urlOf('ml-worker.html'), findChromium(), LOOPBACK_ONLY]);
  expect(namesOf(kernels).sort()).toEqual(['MatMul', 'Relu', 'Sigmoid', 'Softmax', 'Tanh']);
  const products = kernels.flatMap(({ name, counts }) => (name === 'MatMul' ? counts.flops / 2 / 128 : []));
  expect(products).toEqual([32 * 512, 512 * 512, 512 * 32, 32 * 32]);
});
