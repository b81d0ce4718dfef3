// The model of the tests in Node. The test bundles it.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import '@tensorflow/tfjs-backend-webgpu';
import * as layers from '@tensorflow/tfjs-layers';
import { buildModel } from '../tfjs-model.js';

await tf.setBackend('webgpu');
const image = tf.randomUniform([1, 32, 32, 32], 0, 1, 'float32', 4);
window.result = [...(await buildModel(layers, false).predict(image).data())];
document.title = 'done';
