// Lets the code for a library say which of its layers, operators or objects is encoding WebGPU work.

import { sharedBetweenCopies } from '../util/shared-between-copies';

/** The name of the layer whose work is being encoded; empty for none. It is an object, so that reading it is cheap. */
export const currentLayer = sharedBetweenCopies('layer.1', { name: '' });

/** Calls `encode`, which must be synchronous. The WebGPU work that it encodes gets a label with this name around it. */
export function inLayer<T>(name: string, encode: () => T): T {
  const outer = currentLayer.name;
  currentLayer.name = name;
  try {
    return encode();
  } finally {
    currentLayer.name = outer;
  }
}
