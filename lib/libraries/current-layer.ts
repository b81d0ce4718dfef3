// Lets the code for a library say which of its layers, operators or objects is encoding WebGPU work.

import { sharedBetweenCopies } from '../util/shared-between-copies';

/** A run of a model whose dispatches can be named only when it is over. Until then, no work is published. */
export interface LateNames {
  /** `kernel` is the name of the dispatch's pipeline, and `label` puts a label around it. */
  readonly dispatches: { kernel: string | undefined; label(text: string): void }[];
  /** Each is called once the labels are there. */
  readonly onNamed: Set<() => void>;
}

interface CurrentLayer {
  /** That of the layer whose work is being encoded; empty for none. */
  name: string;
  lateNames?: LateNames;
}

/** It is an object, so that reading it is cheap. */
export const currentLayer = sharedBetweenCopies<CurrentLayer>('layer.1', { name: '' });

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
