// What `gpu-tracer run` sets up in each thread of each Node, Bun and Deno process. It imports as little as possible.

import { statSync } from 'node:fs';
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
const apis = (env.GPU_TRACER_RUN_API ?? '').split(',');
const wantsNames = env.GPU_TRACER_RUN_NAMES !== '0';

const note = (text: string): void => (require('./note') as typeof import('./note')).noteInRunTrace(text);
const queries = () => require('./webgpu-queries') as typeof import('./webgpu-queries');

/** Dawn takes only the backend that its flags or its variable name, and otherwise the platform's own. */
function dawnUsesVulkan(flags: string[]): boolean {
  const backend = lastFlag(flags, 'backend=') ?? env.DAWNNODE_BACKEND;
  return backend ? /^(vulkan|vk)$/i.test(backend) : process.platform === 'linux';
}

/** A tracer of the program's own may have turned the layer on, and then its work reaches the trace with CUDA's. */
function layerSeesDawn(): boolean {
  if (apis.includes('vulkan')) return true;
  const { LAYER_NAME } = require('../../sources/native/layer') as typeof import('../../sources/native/layer');
  return apis.includes('cuda') && (env.VK_INSTANCE_LAYERS ?? '').includes(LAYER_NAME);
}

/** On Linux, `run` finds such an API in any process from outside. */
function noteOtherApi(): void {
  if (statSync(env.GPU_TRACER_RUN_TRACE ?? '', { throwIfNoEntry: false })?.size !== 0) return;
  const others =
    require('../../sources/native/other-apis') as typeof import('../../sources/native/other-apis');
  const explanation = others.explainOtherApiOfThisProcess();
  if (explanation) note(explanation);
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
    if (layerSeesDawn() && dawnUsesVulkan(flags)) return create(flags);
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
if (apis.includes('vulkan')) supportLayer();
if (apis.includes('webgpu')) useQueries();
if (process.platform !== 'linux' && !process.versions.deno) process.on('exit', noteOtherApi);
if (wantsNames) labelLibraries(note);
if (
  (env.GPU_TRACER_RUN_CPU === '1' || env.GPU_TRACER_RUN_OPERATORS) &&
  !process.versions.bun &&
  !process.versions.deno
) {
  (require('./own-env-workers') as typeof import('./own-env-workers')).preloadInOwnEnvWorkers(env);
}
if (env.GPU_TRACER_RUN_CPU === '1') {
  (require('./cpu') as typeof import('./cpu')).sampleThisThread(note);
}
