// What `gpu-tracer run` sets up in each thread of each Node, Bun and Deno process. It imports as little as possible.

import { statSync } from 'node:fs';
import { labelLibraries } from '../libraries/hooks';
import {
  amendDawnFlags,
  dawnNames,
  dawnUsesVulkan,
  onAddonLoaded,
  withoutRounding,
  wrapDawnCreate,
} from '../sources/webgpu/dawn-flags';
import '../sources/webgpu/queries/first-copy';
import { requests } from '../sources/webgpu/requests';
import { watchDawn } from '../tracer/watch-webgpu';
import { watchNavigatorGpu } from './navigator-gpu';
import { runVariables as env } from './run-variables';

const apis = (env.GPU_TRACER_RUN_API ?? '').split(',');
const wantsNames = env.GPU_TRACER_RUN_NAMES !== '0';

const note = (text: string): void => (require('./note') as typeof import('./note')).noteInRunTrace(text);
const queries = () => require('./webgpu-queries') as typeof import('./webgpu-queries');

/** A tracer of the program's own may have turned the layer on, and then its work reaches the trace with CUDA's. */
function layerSeesDawn(): boolean {
  if (apis.includes('vulkan')) return true;
  const { LAYER_NAME } = require('../sources/native/layer') as typeof import('../sources/native/layer');
  return apis.includes('cuda') && (process.env.VK_INSTANCE_LAYERS ?? '').includes(LAYER_NAME);
}

/** On Linux, `run` finds such an API in any process from outside. */
function noteOtherApi(): void {
  if (statSync(env.GPU_TRACER_RUN_TRACE ?? '', { throwIfNoEntry: false })?.size !== 0) return;
  const others = require('../sources/native/other-apis') as typeof import('../sources/native/other-apis');
  const explanation = others.explainOtherApiOfThisProcess();
  if (explanation) note(explanation);
}

/** The GPU objects for which a source has been chosen. */
const chosen = new WeakSet<object>();

/** Dawn is wrapped only once it is known to use Vulkan. */
function supportLayer(): void {
  wrapDawnCreate((flags, create, dawn) => {
    if (dawnUsesVulkan(flags)) watchDawn(dawn, wantsNames);
    return create(flags);
  });
  // The layer would take the passes and copies that such a tracer adds for the program's.
  requests.onQueries = (gpu) => {
    if (requests.layerTracers === 0 && !process.versions.deno) queries().traceInPlaceOfLayer(gpu);
  };
  if (!wantsNames) return;
  dawnNames.wanted = true;
  amendDawnFlags();
  if (env.GPU_TRACER_RUN_STACKS === '1') requests.stacks++;
  requests.shaders = env.GPU_TRACER_RUN_SHADERS === '1';
}

function useQueries(): void {
  wrapDawnCreate((flags, create) => {
    const usesLayer = layerSeesDawn() && dawnUsesVulkan(flags);
    const gpu = create(usesLayer ? flags : withoutRounding(flags));
    if (!usesLayer) queries().traceForRun(gpu);
    chosen.add(gpu);
    return gpu;
  });
  // No other WebGPU passes its labels on to Vulkan, so the queries serve it better than the layer does.
  if (process.versions.deno) return queries().traceDeno();
  watchNavigatorGpu((gpu) => {
    if (chosen.has(gpu)) return;
    chosen.add(gpu);
    queries()[layerSeesDawn() ? 'traceInPlaceOfLayer' : 'traceForRun'](gpu);
  });
}

if (apis.includes('vulkan')) supportLayer();
if (apis.includes('webgpu')) useQueries();
if (process.platform !== 'linux' && !process.versions.deno) process.on('exit', noteOtherApi);
if (wantsNames) labelLibraries({ note, variables: env, onAddonLoaded });
if (!process.versions.bun && !process.versions.deno) {
  (require('./own-env-workers') as typeof import('./own-env-workers')).preloadInOwnEnvWorkers(env);
  (require('./thread-timer') as typeof import('./thread-timer')).watchWorkerEndings();
}
if (env.GPU_TRACER_RUN_CPU === '1') {
  (require('./cpu') as typeof import('./cpu')).sampleThisThread(note);
}
