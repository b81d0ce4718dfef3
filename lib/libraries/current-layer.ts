// Lets the code for a library say which of its layers, operators or objects is giving the GPU work.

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
  /** What a render pass that begins now is called, in an API whose passes begin with their first draw. */
  pass?: string;
  lateNames?: LateNames;
  /** The tracers that wanted labels have closed. The hooks stay, and name nothing. */
  isOff?: boolean;
}

/** It is an object, so that reading it is cheap. */
export const currentLayer = sharedBetweenCopies<CurrentLayer>('layer.1', { name: '' });

/** Calls `encode`, which must be synchronous. The work that it encodes gets a label with this name around it. */
export function inLayer<T>(name: string, encode: () => T): T {
  if (currentLayer.isOff) return encode();
  const outer = currentLayer.name;
  currentLayer.name = name;
  try {
    return encode();
  } finally {
    currentLayer.name = outer;
  }
}

/** Likewise, for the name of the passes that begin in `draw`. */
export function inPass<T>(name: string, draw: () => T): T {
  if (currentLayer.isOff) return draw();
  const outer = currentLayer.pass;
  currentLayer.pass = name;
  try {
    return draw();
  } finally {
    currentLayer.pass = outer;
  }
}
