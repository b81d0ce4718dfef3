// The layers package is loaded last, long after the core.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import installGpu from './gpu.js';
import { buildModel, predict } from './tfjs-model.js';

await installGpu();
await import('@tensorflow/tfjs-backend-webgpu');
await tf.setBackend('webgpu');
await predict(tf, buildModel(await import('@tensorflow/tfjs-layers'), false));
