import { InferenceSession, Tensor } from 'onnxruntime-node';
import { model } from './onnx-model.js';

const session = await InferenceSession.create(model('', 64), { executionProviders: [{ name: 'webgpu' }] });
const { y } = await session.run({ x: new Tensor(new Float32Array(64).fill(0.5), [1, 64]) });
console.log(`${y.data}`);
