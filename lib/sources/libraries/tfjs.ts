// Labels the WebGPU work of a TensorFlow.js model with its layers. A layer's call() encodes its work before it returns.

import Module from 'node:module';
import { inLayer } from '../webgpu/layer-name';
import type { Fail } from './index';
import { type Method, wrapMethod } from './wrap-method';

interface Layer {
  name?: unknown;
  /** Only a model has these. A model can be a layer of another. */
  layers?: unknown;
}

/** The package's CommonJS builds. Node gives one of these to ES modules too. */
const LAYERS_FILE = /[\\/]tfjs-layers[\\/]dist[\\/]tf-layers[^\\/]*\.js$/;

/** The layers that name their work. The parts of a layer, such as an RNN's cell, are never applied, so are not here. */
const known = new WeakSet<Layer>();

const labelledCall = (call: Method<Layer>): Method<Layer> =>
  function (...args) {
    if (!known.has(this)) return call.apply(this, args);
    return inLayer(this.name as string, () => call.apply(this, args));
  };

/** Each class has a call() of its own, and a model inside another calls those of its layers without apply(). */
function addLayer(layer: Layer): void {
  if (known.has(layer)) return;
  if (typeof layer.name !== 'string') throw new Error('a layer has no name in this version');
  wrapMethod(layer, 'a layer', 'call', labelledCall);
  known.add(layer);
  if (Array.isArray(layer.layers)) (layer.layers as Layer[]).forEach(addLayer);
}

function hookPackage(loaded: NodeJS.Module | undefined, fail: Fail): void {
  if (!loaded?.loaded || !LAYERS_FILE.test(loaded.filename)) return;
  try {
    const exports = loaded.exports as { layers?: { Layer?: { prototype: unknown } } };
    wrapMethod<Layer>(
      exports.layers?.Layer?.prototype,
      'tf.layers.Layer',
      'apply',
      (apply) =>
        function (...args) {
          try {
            addLayer(this);
          } catch (error) {
            fail(error);
          }
          return apply.apply(this, args);
        },
    );
  } catch (error) {
    fail(error);
  }
}

/** Call this while the core of TensorFlow.js loads. */
export function labelLayers(fail: Fail): void {
  // Bun's module loader has no method to wrap.
  if (process.versions.bun) throw new Error('that needs Node, and this is Bun');
  // The layers package may be what is loading the core. It will have finished before any WebGPU work is encoded,
  // because that backend starts asynchronously.
  queueMicrotask(() => Object.values(require.cache).forEach((loaded) => hookPackage(loaded, fail)));
  wrapMethod<NodeJS.Module>(
    Module.prototype,
    "Node's module loader",
    'load',
    (load) =>
      function (...args) {
        const result = load.apply(this, args);
        hookPackage(this, fail);
        return result;
      },
  );
}
