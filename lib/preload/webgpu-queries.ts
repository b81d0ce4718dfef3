// `gpu-tracer run` in a thread whose WebGPU is timed by its own timestamp queries.

import { delimiter } from 'node:path';
import { DETAILS } from '../format/records';
import { LAYER_NAME } from '../sources/native/layer';
import { loadNative } from '../sources/native/load';
import { loadQueries } from '../sources/webgpu/queries/first-copy';
import { setClock } from '../sources/webgpu/queries/host';
import { requests } from '../sources/webgpu/requests';
import { DEFAULT_ZONES } from '../tracer/common-options';
import { wrapMethod } from '../util/wrap-method';
import { runSetting, runVariables } from './run-variables';
import { RunReader } from './webgpu-run-reader';

const { source, watchGpu } = loadQueries();
let reader: RunReader | undefined;

// Only Node's hrtime is the system's clock, which all the processes of a trace must share.
if (process.versions.deno || process.versions.bun) {
  const sinceStartMs = performance.timeOrigin + performance.now() - runSetting('START_WALL_MS');
  setClock(runSetting('START_NS') + 1e6 * sinceStartMs);
}

/** From now on, the devices of this GPU object go into the run's trace. */
export function traceForRun(gpu: object): void {
  if (!reader) source.bus.add((reader = new RunReader()));
  const detail = Math.min(runSetting('DETAIL'), DETAILS.length - 1);
  const [stacks, shaders] = [runSetting('STACKS') === 1, runSetting('SHADERS') === 1];
  const share = runSetting('OVERHEAD_PPM') / 1e6;
  reader.addClient({
    gpu: watchGpu(gpu).id,
    detail,
    stacks,
    shaders,
    maxPendingZones: DEFAULT_ZONES,
    overhead: share ? { share, notBeforeNs: runSetting('FULL_UNTIL_NS') || undefined } : undefined,
    acceptsDelay: true,
  });
  requests.queryRecorder = () => (source.queues.length > 0 ? source.hostSpans : undefined);
}

/** Does what traceForRun() does, for a GPU object that may use Vulkan. The layer leaves its devices alone, so no work is timed twice. */
export function traceInPlaceOfLayer(gpu: object): void {
  traceForRun(gpu);
  watchGpu(gpu).aroundRequest = async (request) => {
    const { addon } = loadNative();
    let requested;
    // Dawn creates the Vulkan device during the call.
    addon.skipNewDevices(true);
    try {
      requested = request();
    } finally {
      addon.skipNewDevices(false);
    }
    const device = await requested;
    requests.unmarked.add(device);
    return device;
  };
}

/** Turns the Vulkan layer off for the instances that are created until the function that it returns is called. */
function hideLayer(): () => void {
  const { env } = process;
  const [layers, disabling] = [env.VK_INSTANCE_LAYERS ?? '', `DISABLE_${LAYER_NAME}`];
  if (disabling in env) return () => {};
  env.VK_INSTANCE_LAYERS = layers
    .split(delimiter)
    .filter((name) => name !== LAYER_NAME)
    .join(delimiter);
  env[disabling] = '1';
  return () => {
    env.VK_INSTANCE_LAYERS = layers;
    delete env[disabling];
  };
}

export function traceDeno(): void {
  const gpu = (globalThis as { navigator?: { gpu?: object } }).navigator?.gpu;
  if (!gpu) return;
  traceForRun(gpu);
  if (!runVariables.GPU_TRACER_RUN_API?.includes('vulkan')) return;
  // Deno creates its Vulkan instance in the first call, and the layer must not time the same work again.
  wrapMethod(
    Object.getPrototypeOf(gpu) as object,
    'requestAdapter',
    (original) =>
      async function (...args) {
        const showLayer = hideLayer();
        try {
          return await original.apply(this, args);
        } finally {
          showLayer();
        }
      },
  );
}
