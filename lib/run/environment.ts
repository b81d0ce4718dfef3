import { join, resolve } from 'node:path';
import type { RunSettings } from '../settings/table';
import { counterMask, DETAILS } from '../trace/format';
import { layerVariables } from '../tracer/layer';

/** What gets libraries to name their kernels. */
function namingVariables({ detail, names }: RunSettings, command: string[]): NodeJS.ProcessEnv {
  // Names cost the host time, and the coarser levels show none.
  if (!names || DETAILS.indexOf(detail) < DETAILS.indexOf('barrier')) return {};
  const { GGML_VK_DEBUG_MARKERS = '1', NODE_OPTIONS = '' } = process.env;
  // Node would refuse to read the preload, and so to start.
  if (/--(experimental-)?permission\b/.test([NODE_OPTIONS, ...command].join(' ')))
    return { GGML_VK_DEBUG_MARKERS };
  const preload = `--require "${join(__dirname, 'preload.js').replace(/["\\]/g, '\\$&')}"`;
  return { GGML_VK_DEBUG_MARKERS, NODE_OPTIONS: `${preload} ${NODE_OPTIONS}`.trim() };
}

/** Runtime::joinRun() reads these. All are set, so that none is inherited from a run around this one. */
function runVariables(trace: string, settings: RunSettings): NodeJS.ProcessEnv {
  const ns = (seconds = 0): bigint => BigInt(Math.round(seconds * 1e9));
  const numbers = {
    DETAIL: DETAILS.indexOf(settings.detail),
    START_NS: process.hrtime.bigint(),
    DELAY_NS: ns(settings.delay),
    DURATION_NS: ns(settings.duration),
    MAX_BYTES: Math.floor(settings.maxSize ?? 0),
    KEEPS_NEWEST: Number(rotates(settings)),
    COUNTERS: counterMask(settings.counters),
    COUNTER_INTERVAL_NS: ns(1 / settings.counterRate),
  };
  const entries = Object.entries({ TRACE: resolve(trace), ...numbers });
  return Object.fromEntries(entries.map(([name, value]) => [`GPU_TRACER_RUN_${name}`, `${value}`]));
}

export function rotates({ maxSize, keep }: RunSettings): boolean {
  return maxSize !== undefined && keep === 'newest';
}

/** The environment in which every process that uses Vulkan appends to `trace`. The delay starts now. */
export function tracingEnvironment(
  command: string[],
  corePath: string,
  trace: string,
  settings: RunSettings,
): NodeJS.ProcessEnv {
  return {
    ...process.env,
    ...namingVariables(settings, command),
    ...layerVariables(corePath, (name) => process.env[name] ?? ''),
    ...runVariables(trace, settings),
  };
}
