// Labels each draw of three.js's WebGPURenderer with its object and material, each render pass with its scene, and each
// dispatch with its node.

import { memoizeInOrder } from '../util/memoize-in-order';
import type { Method } from '../util/wrap-method';
import { hookMethod, labelled } from './hook-method';
import type { Fail } from './watching';

export interface Named {
  name?: string;
  type?: string;
}

/** Its name, or else its class, such as "Mesh". */
export function nameOf(part: Named | undefined): string {
  const name = part?.name || part?.type;
  if (!name) throw new Error('a draw has no object or no material in this version');
  return name;
}

export const joinNames = memoizeInOrder((object, material) => `${object} (${material})`);

function drawLabel([renderObject]: unknown[]): string {
  // In a shadow map, the material is the one that replaces the object's own.
  const { object, material } = renderObject as { object?: Named; material?: Named };
  return joinNames(nameOf(object), nameOf(material));
}

/** A pass of post-processing renders one mesh in place of a scene, and names that after itself. */
const sceneLabel = ([scene]: unknown[]): string => String(nameOf(scene as Named));

const computeLabel = ([, node]: unknown[]): string => String((node as Named).name || 'ComputeNode');

/** Takes each event for the developer tools. Scenes, loaders and the WebGLRenderer are announced too. */
export function observe(event: unknown, fail: Fail): void {
  try {
    const { detail } = (event ?? {}) as { detail?: { isWebGPURenderer?: boolean; backend?: unknown } };
    if (!detail?.isWebGPURenderer && !detail?.backend) return;
    hookMethod(detail.backend, "the renderer's backend", 'draw', labelled(drawLabel, fail));
    hookMethod(detail.backend, "the renderer's backend", 'compute', labelled(computeLabel, fail));
    hookMethod(detail, 'the renderer', '_renderScene', labelled(sceneLabel, fail));
  } catch (error) {
    fail(error);
  }
}

/** Has the value of `__THREE_DEVTOOLS__` show us its events. Its class, which may be EventTarget, is left alone. */
export function listenTo(tools: unknown, fail: Fail): void {
  const dispatch = (tools as { dispatchEvent?: Method<unknown> } | undefined)?.dispatchEvent;
  if (typeof dispatch !== 'function') throw new Error("the program's __THREE_DEVTOOLS__ takes no events");
  const value: Method<unknown> = function (...args) {
    observe(args[0], fail);
    return dispatch.apply(this, args);
  };
  Object.defineProperty(tools, 'dispatchEvent', { value, configurable: true, writable: true });
}

/** A value for `__THREE_DEVTOOLS__`. Throws where three.js itself would throw on finding one. */
export function developerTools(fail: Fail): EventTarget {
  if (!('CustomEvent' in globalThis)) throw new Error('this process has no global CustomEvent');
  const tools = new EventTarget();
  // A program may have replaced CustomEvent by that of a DOM library, whose events Node's own method would refuse.
  const dispatch = tools.dispatchEvent.bind(tools);
  tools.dispatchEvent = (event) => {
    observe(event, fail);
    try {
      return dispatch(event);
    } catch {
      return true;
    }
  };
  return tools;
}
