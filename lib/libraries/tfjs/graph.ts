// Labels the WebGPU work of a graph model of TensorFlow.js with its nodes. The function that runs a node is out of
// reach, but it begins by reading the node's `category`, and nothing else reads that.

import type { Method } from '../../util/wrap-method';
import { currentLayer, inLayer } from '../current-layer';
import { hookMethod } from '../hook-method';
import type { Fail } from '../watching';

interface Executor {
  graph?: { nodes?: Record<string, { name?: unknown; category?: unknown }> };
}

const watched = new WeakSet<object>();
/** How many calls that run nodes are under way. */
let depth = 0;

function watchNodes({ graph }: Executor): void {
  if (!graph?.nodes) throw new Error('a graph has no nodes in this version');
  if (watched.has(graph)) return;
  watched.add(graph);
  for (const node of Object.values(graph.nodes)) {
    let { category } = node;
    Object.defineProperty(node, 'category', {
      get() {
        if (depth > 0 && !currentLayer.isOff && typeof node.name === 'string') currentLayer.name = node.name;
        return category;
      },
      set: (value: unknown) => void (category = value),
    });
  }
}

/** Takes any executor of graphs. Each node's label lasts until the next node, or the end of the call that runs them. */
export function labelNodes(executor: unknown, fail: Fail): void {
  const labelled = (run: Method<Executor>): Method<Executor> =>
    function (...args) {
      try {
        watchNodes(this);
      } catch (error) {
        fail(error);
      }
      depth++;
      try {
        return inLayer(currentLayer.name, () => run.apply(this, args));
      } finally {
        depth--;
      }
    };
  // The second is the synchronous part of executeAsync().
  for (const name of ['execute', 'processStack']) hookMethod(executor, "a graph's executor", name, labelled);
}

/** Takes the prototype of tf.GraphModel. The class of its executor is not exported. */
export function labelGraphModels(prototype: unknown, fail: Fail): void {
  const finding = (execute: Method<{ executor?: unknown }>): Method<{ executor?: unknown }> =>
    function (...args) {
      try {
        if (this.executor) labelNodes(this.executor, fail);
      } catch (error) {
        fail(error);
      }
      return execute.apply(this, args);
    };
  for (const name of ['execute', 'executeAsync']) hookMethod(prototype, 'tf.GraphModel', name, finding);
}
