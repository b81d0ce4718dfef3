// What `gpu-tracer run` sets up in each thread of each Node, Bun and Deno process. It imports as little as possible.

import { labelLibraries } from '../../sources/libraries';
import {
  amendDawnFlags,
  dawnNames,
  lastFlag,
  withoutRounding,
  wrapDawnCreate,
} from '../../sources/webgpu/dawn-flags';
import { requests } from '../../sources/webgpu/requests';
import { timeWebGpuCalls, watchWebGpu } from '../../tracer/watch-webgpu';

const { env } = process;
const api = env.GPU_TRACER_RUN_API;
const wantsNames = env.GPU_TRACER_RUN_NAMES !== '0';

const note = (text: string): void => (require('./note') as typeof import('./note')).noteInRunTrace(text);
const queries = () => require('./webgpu-queries') as typeof import('./webgpu-queries');

/** Dawn takes only the backend that its flags or its variable name, and otherwise the platform's own. */
function dawnUsesVulkan(flags: string[]): boolean {
  const backend = lastFlag(flags, 'backend=') ?? env.DAWNNODE_BACKEND;
  return backend ? /^(vulkan|vk)$/i.test(backend) : process.platform === 'linux';
}

function supportLayer(): void {
  if (!wantsNames) return timeWebGpuCalls();
  dawnNames.wanted = true;
  amendDawnFlags();
  if (env.GPU_TRACER_RUN_STACKS === '1') requests.stacks++;
  requests.shaders = env.GPU_TRACER_RUN_SHADERS === '1';
  watchWebGpu();
}

function useQueries(): void {
  wrapDawnCreate((flags, create) => {
    if (api === 'auto' && dawnUsesVulkan(flags)) return create(flags);
    const gpu = create(withoutRounding(flags));
    queries().traceForRun(gpu);
    return gpu;
  });
  // Deno passes no label on to Vulkan, so the queries serve it better than the layer does.
  if (process.versions.deno) queries().traceDeno();
}

if (process.execArgv.some((flag) => flag.startsWith('--env-file')) && !process.versions.deno) {
  (require('./env-file') as typeof import('./env-file')).applyHiddenOptions();
}
if (api !== 'webgpu') supportLayer();
if (api !== 'vulkan') useQueries();
if (wantsNames) labelLibraries(note);
if (env.GPU_TRACER_RUN_CPU === '1') {
  (require('./cpu') as typeof import('./cpu')).sampleThisThread(note);
}
