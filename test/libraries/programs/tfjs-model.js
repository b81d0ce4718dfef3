/** Builds a model in which `big_conv` does most of the arithmetic. `nested` puts that layer in a model of its own. */
function buildModel({ initializers, layers, sequential }, nested) {
  const seeded = (seed) => initializers.heUniform({ seed });
  const inputShape = [32, 32, 32];
  const big = layers.conv2d({
    name: 'big_conv',
    inputShape,
    filters: 64,
    kernelSize: 5,
    kernelInitializer: seeded(2),
  });
  return sequential({
    layers: [
      layers.depthwiseConv2d({
        name: 'small_conv',
        inputShape,
        kernelSize: 1,
        depthwiseInitializer: seeded(1),
      }),
      nested ? sequential({ name: 'inner', layers: [big] }) : big,
      layers.maxPooling2d({ name: 'pool', poolSize: 7 }),
      layers.flatten({ name: 'flatten' }),
      layers.dense({ name: 'scores', units: 4, kernelInitializer: seeded(3) }),
    ],
  });
}

/** Prints the model's predictions, the error for a bad input, and the result of work that is in no layer. */
async function predict(tf, model) {
  const image = tf.randomUniform([1, 32, 32, 32], 0, 1, 'float32', 4);
  for (let i = 0; i < 3; i++) console.log(`${await model.predict(image).data()}`);
  try {
    model.getLayer('scores').apply(image);
  } catch (error) {
    console.log(error.message);
  }
  console.log((await tf.neg(image).data())[0]);
  tf.backend().device.destroy();
}

module.exports = { buildModel, predict };
