import { delimiter, dirname, join } from 'node:path';
import { CORE_VARIABLE } from './load';

/** As in native/vulkan/layer/gpu_tracer_layer.json. */
export const LAYER_NAME = 'VK_LAYER_GPUTRACER_timestamps';

/** What an empty XDG_DATA_DIRS stands for. */
const USUAL_DATA_DIRS = '/usr/local/share:/usr/share';

export function layerManifest(corePath: string): string {
  return join(dirname(corePath), 'gpu_tracer_layer.json');
}

/** Whether the loader's variables can hold this path. They are lists, and have no way to quote their separator. */
export function canNameLayer(corePath: string): boolean {
  return !corePath.includes(delimiter);
}

/**
 * The variables that make a Vulkan loader load our layer, given a way to read the present ones. The user's own layers
 * stay on, beneath ours, so that a validation layer checks our calls too.
 */
export function layerVariables(corePath: string, read: (name: string) => string): Record<string, string> {
  if (!canNameLayer(corePath)) return {};
  const prepend = (name: string, entry: string, usual = ''): Record<string, string> => {
    const others = (read(name) || usual).split(delimiter).filter((each) => each && each !== entry);
    return { [name]: [entry, ...others].join(delimiter) };
  };
  // On Windows the loader can open a file whose path is not ASCII, but cannot list such a folder.
  const place = process.platform === 'win32' ? layerManifest(corePath) : dirname(corePath);
  return {
    [CORE_VARIABLE]: corePath,
    // The loader ignores VK_ADD_LAYER_PATH when VK_LAYER_PATH is set.
    ...prepend(read('VK_LAYER_PATH') ? 'VK_LAYER_PATH' : 'VK_ADD_LAYER_PATH', place),
    ...prepend('VK_INSTANCE_LAYERS', LAYER_NAME),
    // A user who disables all layers and then asks for a trace does not mean to disable ours.
    ...(read('VK_LOADER_LAYERS_DISABLE') && {
      VK_LOADER_LAYERS_ALLOW: [...new Set([...read('VK_LOADER_LAYERS_ALLOW').split(','), LAYER_NAME])]
        .filter(Boolean)
        .join(','),
    }),
    // On Linux the layer is also an implicit one, in vulkan/implicit_layer.d. That serves loaders before 1.3.207, which
    // lack VK_ADD_LAYER_PATH, and wrapper scripts that set the variables above for layers of their own.
    ...(process.platform === 'linux' && prepend('XDG_DATA_DIRS', dirname(corePath), USUAL_DATA_DIRS)),
  };
}
