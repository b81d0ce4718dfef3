// Runs two graph models, trains a layer, and prints the results.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import { loadGraphModelSync } from '@tensorflow/tfjs-converter';
import { initializers, layers } from '@tensorflow/tfjs-layers';
import installGpu from './gpu.js';

await installGpu();
await import('@tensorflow/tfjs-backend-webgpu');
await tf.setBackend('webgpu');
// Small tensors would otherwise be computed on the CPU.
tf.env().set('WEBGPU_CPU_FORWARD', false);

const input = (name, type) => ({ name, op: 'Placeholder', attr: { dtype: { type } } });
const node = (name, op, ...inputs) => ({ name, op, input: inputs, attr: {} });
const graph = (...nodes) =>
  loadGraphModelSync([
    { modelTopology: { node: nodes, versions: { producer: 1 } }, weightsManifest: [] },
    new ArrayBuffer(0),
  ]);
const print = async (tensor) => console.log((await tensor.data())[1]);
const x = tf.randomUniform([32, 32], 0, 1, 'float32', 1);

const chain = graph(
  input('x', 'DT_FLOAT'),
  node('graph/product', 'MatMul', 'x', 'x'),
  node('graph/wave', 'Cos', 'graph/product'),
);
await print(chain.predict(x));

const branching = graph(
  input('x', 'DT_FLOAT'),
  input('isOn', 'DT_BOOL'),
  node('branch/switch', 'Switch', 'x', 'isOn'),
  node('branch/sine', 'Sin', 'branch/switch:1'),
);
await print(await branching.executeAsync({ x, isOn: tf.scalar(true, 'bool') }, 'branch/sine'));

const kernelInitializer = initializers.heUniform({ seed: 2 });
const dense = layers.dense({ name: 'trained', units: 32, useBias: false, kernelInitializer });
dense.build([32, 32]);
tf.train.sgd(0.1).minimize(() => tf.mean(dense.apply(x)));
await print(dense.getWeights()[0]);

console.log(Object.keys(dense).length, Object.getOwnPropertyNames(Object.prototype).length);
tf.backend().device.destroy();
