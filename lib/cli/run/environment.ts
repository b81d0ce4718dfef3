import { resolve } from 'node:path';
import {
  counterMask,
  DEFAULT_OVERHEAD,
  DETAILS,
  END_OF_RUN_BYTES,
  FULL_START_NS,
  toPpm,
} from '../../format/records';
import { llamaVariables, userWantsLlamaLabels } from '../../libraries/llama-cpp';
import { BUN_PRELOAD_OPTION, PRELOAD_OPTION } from '../../preload/options';
import { canTraceCuda, cudaVariables, cudaWarnings } from '../../sources/native/cuda';
import { layerVariables } from '../../sources/native/layer';
import { CORE_VARIABLE, hasNative, ownCorePath } from '../../sources/native/load';
import { GpuTracerError } from '../../util/errors';
import { pathRules } from '../../util/path-rules';
import type { RunSettings } from '../settings/table';
import { checkProjectCopy } from './project-copy';

export type Api = Exclude<RunSettings['api'][number], 'auto'>;

/** What messages call the APIs that the native library traces. */
export const API_NAMES = { vulkan: 'Vulkan', cuda: 'CUDA' };

/** The APIs to trace, in a fixed order. Without a native library, "auto" leaves only WebGPU's own timestamps. */
export function apisOf({ api }: Pick<RunSettings, 'api'>): Api[] {
  const isAuto = api.length === 0 || api.includes('auto');
  const available = { vulkan: hasNative(), webgpu: true, cuda: hasNative() && canTraceCuda() };
  return (['vulkan', 'webgpu', 'cuda'] as const).filter(
    (each) => api.includes(each) || (isAuto && available[each]),
  );
}

const readVariable = (name: string): string => process.env[name] ?? '';

/** It throws if an API is asked for that cannot be traced here. Otherwise it returns warnings for the summary. */
export function checkApis(settings: Pick<RunSettings, 'api'>): string[] {
  const apis = apisOf(settings);
  if (apis.includes('cuda') && !canTraceCuda())
    throw new GpuTracerError('ERR_UNSUPPORTED', 'CUDA is traced only on Linux. Leave cuda out of --api.');
  if (apis.includes('vulkan')) ownCorePath();
  const usesQueries = apis.includes('webgpu') && !(apis.includes('vulkan') && process.platform === 'linux');
  return [
    ...checkProjectCopy(usesQueries),
    ...(apis.includes('cuda') ? cudaWarnings(ownCorePath(), readVariable) : []),
  ];
}

/** Naming kernels costs host time, so it is turned on only at the details that show names. */
function wantsNames({ detail, names }: RunSettings): boolean {
  return names && DETAILS.indexOf(detail) >= DETAILS.indexOf('barrier');
}

/** In per cent, or 0 for none. Coarser details have nothing that a limit could leave out. */
function limitOf({ detail, overhead }: RunSettings): number {
  if (overhead === 'off' || DETAILS.indexOf(detail) < DETAILS.indexOf('dispatch')) return 0;
  return overhead === 'auto' ? DEFAULT_OVERHEAD : overhead;
}

/** The variables that load our script into Node, Bun and Deno. */
export function preloadVariables(command: string[]): NodeJS.ProcessEnv {
  const { NODE_OPTIONS = '', BUN_OPTIONS = '' } = process.env;
  // Under the permission model, Node may not read the preload script, and would refuse to start.
  if (/--(experimental-)?permission\b/.test([NODE_OPTIONS, ...command].join(' '))) return {};
  // An enclosing `gpu-tracer run` may have added the preload already.
  const prepend = (option: string, options: string): string =>
    `${option} ${options.replace(option, '').trim()}`.trim();
  return {
    NODE_OPTIONS: prepend(PRELOAD_OPTION, NODE_OPTIONS),
    BUN_OPTIONS: prepend(BUN_PRELOAD_OPTION, BUN_OPTIONS),
  };
}

/** Those, if they are needed, and the variables that make llama.cpp name its kernels. */
function libraryVariables(settings: RunSettings, command: string[]): NodeJS.ProcessEnv {
  const forLlama = wantsNames(settings) ? llamaVariables(process.env) : {};
  const apis = apisOf(settings);
  const needsQueries = apis.includes('webgpu') && !apis.includes('vulkan');
  const preloads = settings.cpu || needsQueries || (settings.names && settings.detail !== 'zones');
  return { ...forLlama, ...(preloads && preloadVariables(command)) };
}

/**
 * The variables from which the native library and the preload read their settings in each traced process. Every one is set, so that
 * none is inherited from an enclosing `gpu-tracer run`.
 */
function runVariables(trace: string, settings: RunSettings, fullStart: boolean): NodeJS.ProcessEnv {
  const ns = (seconds = 0): bigint => BigInt(Math.round(seconds * 1e9));
  const startNs = process.hrtime.bigint();
  const numbers = {
    DETAIL: DETAILS.indexOf(settings.detail),
    OVERHEAD_PPM: toPpm(limitOf(settings)),
    FULL_UNTIL_NS: settings.overhead === 'auto' ? startNs + BigInt(fullStart ? FULL_START_NS : 0) : 0,
    LLAMA_LABELS: Number(wantsNames(settings) && !userWantsLlamaLabels(process.env)),
    NAMES: Number(wantsNames(settings)),
    STACKS: Number(settings.stacks),
    CPU: Number(settings.cpu),
    SHADERS: Number(settings.shaders),
    ARGUMENTS: Number(settings.arguments),
    HOST_NAME: Number(settings.hostName),
    ID: 1 + Math.floor(Math.random() * 2 ** 32),
    START_NS: startNs,
    START_WALL_MS: performance.timeOrigin + performance.now(),
    DELAY_NS: ns(settings.delay),
    DURATION_NS: ns(settings.duration),
    MAX_BYTES: settings.maxSize ? Math.floor(settings.maxSize) - END_OF_RUN_BYTES : 0,
    KEEPS_NEWEST: Number(rotates(settings)),
    GPU_METRICS: Number(settings.gpuMetrics),
    COUNTERS: counterMask(settings.counters),
    COUNTER_INTERVAL_NS: ns(1 / settings.counterRate),
  };
  const entries = Object.entries({
    TRACE: resolve(trace),
    API: apisOf(settings).join(),
    PATHS: pathRules(),
    ...numbers,
  });
  return Object.fromEntries(entries.map(([name, value]) => [`GPU_TRACER_RUN_${name}`, `${value}`]));
}

function rotates({ maxSize, keep }: RunSettings): boolean {
  return maxSize !== undefined && keep === 'newest';
}

/**
 * The environment in which every process that uses a GPU appends to `trace`. The time for --delay counts from this
 * call. Without `fullStart`, the default limit does not wait for a second to pass.
 */
export function tracingEnvironment(
  command: string[],
  trace: string,
  settings: RunSettings,
  fullStart = true,
): NodeJS.ProcessEnv {
  const apis = apisOf(settings);
  return {
    ...process.env,
    ...libraryVariables(settings, command),
    ...(apis.includes('vulkan') && layerVariables(ownCorePath(), readVariable)),
    ...(apis.includes('cuda') && {
      [CORE_VARIABLE]: ownCorePath(),
      ...cudaVariables(ownCorePath(), readVariable),
    }),
    ...runVariables(trace, settings, fullStart),
  };
}
