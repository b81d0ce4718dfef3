// The layers package is what loads the core, and the model is built in the same tick.
const tfLayers = require('@tensorflow/tfjs-layers');
const tf = require('@tensorflow/tfjs-core');
require('@tensorflow/tfjs-backend-cpu');
const { buildModel, predict } = require('./tfjs-model');

// This stands for a version of the library that does not export the class.
if (process.env.CHANGED) delete tfLayers.layers.Layer;
const model = buildModel(tfLayers, true);
require('./gpu')().then(async () => {
  require('@tensorflow/tfjs-backend-webgpu');
  await tf.setBackend('webgpu');
  await predict(tf, model);
});
