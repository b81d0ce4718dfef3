// Labels the WebGPU work of a TensorFlow.js model with its layers. A layer's call() encodes its work before it returns.

import type { Method } from '../../util/wrap-method';
import { currentLayer, inLayer } from '../current-layer';
import { hookMethod } from '../hook-method';
import type { Fail } from '../watching';

interface Layer {
  name?: unknown;
  /** Only a model has these. A model can be a layer of another. */
  layers?: unknown;
}

interface Engine {
  state?: { activeTape?: { gradient?: Method<unknown> }[] };
}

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
  hookMethod(layer, 'a layer', 'call', labelledCall);
  known.add(layer);
  if (Array.isArray(layer.layers)) (layer.layers as Layer[]).forEach(addLayer);
}

/** Takes the prototype of tf.layers.Layer. */
export function labelLayers(prototype: unknown, fail: Fail): void {
  hookMethod<Layer>(
    prototype,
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
}

/** A gradient returns a function for each of its inputs, and those do most of its work. */
const labelledGradient = (label: string, gradient: Method<unknown>): Method<unknown> =>
  function (...args) {
    const ofInputs = inLayer(label, () => gradient.apply(this, args)) as Record<string, unknown> | undefined;
    for (const [input, compute] of Object.entries(ofInputs ?? {})) {
      if (typeof compute === 'function') ofInputs![input] = () => inLayer(label, compute as () => unknown);
    }
    return ofInputs;
  };

/** In training, the engine notes each operation on a tape, and runs their gradients when all layers have returned. */
export function labelGradients(engine: unknown): void {
  hookMethod<Engine>(
    engine,
    'the engine',
    'addTapeNode',
    (add) =>
      function (...args) {
        const result = add.apply(this, args);
        const [node, { name }] = [this.state?.activeTape?.at(-1), currentLayer];
        if (name && node?.gradient) node.gradient = labelledGradient(`${name} (gradient)`, node.gradient);
        return result;
      },
  );
}
