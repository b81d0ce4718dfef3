// Labels each draw of three.js's WebGPURenderer with its object and material.

import { inLayer } from '../webgpu/layer-name';
import type { Fail } from './index';
import { type Method, wrapMethod } from './wrap-method';

interface Named {
  name?: unknown;
  type?: unknown;
}

/** Its name, or else its class, such as "Mesh". */
function nameOf(part: Named | undefined): string {
  const name = typeof part?.name === 'string' && part.name ? part.name : part?.type;
  if (typeof name !== 'string') throw new Error('a draw has no object or no material in this version');
  return name;
}

function labelledDraw(draw: Method<unknown>, fail: Fail): Method<unknown> {
  return function (...args) {
    let label = '';
    try {
      // In a shadow map, the material is the one that replaces the object's own.
      const { object, material } = args[0] as { object?: Named; material?: Named };
      label = `${nameOf(object)} (${nameOf(material)})`;
    } catch (error) {
      fail(error);
    }
    return inLayer(label, () => draw.apply(this, args));
  };
}

/** The value for `__THREE_DEVTOOLS__`. Throws where three.js itself would throw on finding one. */
export function developerTools(fail: Fail): EventTarget {
  if (!('CustomEvent' in globalThis)) throw new Error('this process has no global CustomEvent');
  const tools = new EventTarget();
  // A program may have replaced CustomEvent by that of a DOM library, whose events Node's own method would refuse.
  const dispatch = tools.dispatchEvent.bind(tools);
  tools.dispatchEvent = (event) => {
    try {
      // Scenes, loaders and the WebGLRenderer are announced too.
      const { detail } = event as { detail?: { isWebGPURenderer?: boolean; backend?: unknown } };
      if (detail?.isWebGPURenderer || detail?.backend) {
        wrapMethod(detail.backend, "the renderer's backend", 'draw', (draw) => labelledDraw(draw, fail));
      }
      return dispatch(event);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_INVALID_ARG_TYPE') fail(error);
      return true;
    }
  };
  return tools;
}
