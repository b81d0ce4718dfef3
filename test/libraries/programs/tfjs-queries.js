// The model is older than the tracer, which has the option `webgpu`. It prints the names of the labels.
const tfLayers = require('@tensorflow/tfjs-layers');
const tf = require('@tensorflow/tfjs-core');
require('@tensorflow/tfjs-backend-cpu');
const { createGpuTracer } = require('../../..');
const { buildModel } = require('./tfjs-model');

const model = buildModel(tfLayers, true);
require('./gpu')().then(async () => {
  const tracer = createGpuTracer({ webgpu: navigator.gpu });
  require('@tensorflow/tfjs-backend-webgpu');
  await tf.setBackend('webgpu');
  await model.predict(tf.randomUniform([1, 32, 32, 32])).data();
  const labels = [...(await tracer.close())].filter(({ kind }) => kind === 'label');
  console.log(JSON.stringify(labels.map(({ name }) => name)));
  tf.backend().device.destroy();
});
