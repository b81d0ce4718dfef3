import { delimiter, dirname } from 'node:path';
import { CORE_VARIABLE } from './load';

/** As in native/layer/gpu_tracer_layer.json. */
const LAYER_NAME = 'VK_LAYER_GPUTRACER_timestamps';

/**
 * The variables that make a Vulkan loader load our layer, given a way to read the present ones. The user's own layers
 * stay on, beneath ours, so that a validation layer checks our calls too.
 */
export function layerVariables(corePath: string, read: (name: string) => string): Record<string, string> {
  const prepend = (name: string, entry: string): Record<string, string> => {
    const others = read(name)
      .split(delimiter)
      .filter((each) => each && each !== entry);
    return { [name]: [entry, ...others].join(delimiter) };
  };
  return {
    [CORE_VARIABLE]: corePath,
    // The loader ignores VK_ADD_LAYER_PATH when VK_LAYER_PATH is set.
    ...prepend(read('VK_LAYER_PATH') ? 'VK_LAYER_PATH' : 'VK_ADD_LAYER_PATH', dirname(corePath)),
    ...prepend('VK_INSTANCE_LAYERS', LAYER_NAME),
  };
}
