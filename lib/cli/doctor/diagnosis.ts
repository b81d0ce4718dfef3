import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { formatDuration } from '../../util/text';
import { canTraceCuda } from '../../sources/native/cuda';
import { driverManifests, whyNoLayer, whyNoVulkan } from '../../sources/native/diagnose';
import { loadNative } from '../../sources/native/load';
import type { GpuCheck, GpuDescription } from '../../sources/native/addon';
import type { CudaCheck } from './cuda-probe';
import { checkGpuMetrics, type GpuMetricsDiagnosis } from './gpu-metrics';
import type { DeviceCheck, Timing } from './probe';
import { findWebGpuPackage } from '../webgpu-package';
import type { WebGpuCheck } from './webgpu-probe';

export interface FamilyDiagnosis {
  family: number;
  kinds: string[];
  count: number;
  timestampBits: number;
  /** The result of the timing check, or null if the check has no work that this family can execute. */
  timing: Timing | null;
}

export interface DeviceDiagnosis {
  name: string;
  type: string;
  driver: string;
  apiVersion: string;
  timestampPeriodNs: number;
  features: { hostQueryReset: boolean; calibratedTimestamps: boolean };
  queues: FamilyDiagnosis[];
  counters: DeviceCheck['counters'];
}

/** What `gpu-tracer doctor --json` prints. */
export interface Diagnosis {
  ok: boolean;
  /** `loader` is the version of the Vulkan loader, and `layer` is the path of the layer's library. */
  loader: string | null;
  layer: string | null;
  drivers: string[];
  devices: DeviceDiagnosis[];
  /** A dispatch that WebGPU's own queries timed. It is null if that failed, or the project has no `webgpu` package. */
  webgpu: Pick<WebGpuCheck, 'adapter' | 'gpuNs' | 'hostNs'> | null;
  /** A fill that was traced through CUDA. It is null if that failed, or there is no CUDA driver. */
  cuda: NonNullable<CudaCheck['timed']> | null;
  /** Whether `--gpu-metrics` works, for each GPU that CUDA shows. It is empty if there is no CUDA driver. */
  gpuMetrics: GpuMetricsDiagnosis[];
  /** The problems that keep tracing from working, each with its fix. */
  problems: string[];
  /** Limitations that do not keep tracing from working. */
  notes: string[];
}

const PROBE_TIMEOUT_MS = 60_000;
const DEVICE_TYPES = ['other', 'integrated', 'discrete', 'virtual', 'software'];
const QUEUE_KINDS = {
  graphics: 0x1,
  compute: 0x2,
  transfer: 0x4,
  decode: 0x20,
  encode: 0x40,
  opticalFlow: 0x100,
};
const DRIVER_ADVICE =
  'Update or reinstall the driver, or choose another with VK_DRIVER_FILES. VK_LOADER_DEBUG=error,warn shows more.';

const versionOf = (packed: number): string =>
  `${(packed >>> 22) & 0x7f}.${(packed >>> 12) & 0x3ff}.${packed & 0xfff}`;

function probe<T extends { failure?: string }>(script: string, ...args: string[]): Partial<T> {
  const { output, status, signal, error } = spawnSync(
    process.execPath,
    ['--no-warnings', join(__dirname, script), ...args],
    {
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      timeout: PROBE_TIMEOUT_MS,
      killSignal: 'SIGKILL',
      encoding: 'utf8',
    },
  );
  if (status === 0 && output[3]) return JSON.parse(output[3]) as T;
  const stderr = output?.[2]?.trim().slice(-300);
  return {
    failure: `${error?.message ?? `its process ended with ${signal ?? status}`}${stderr ? ` (${stderr})` : ''}`,
  } as T;
}

function describe(
  gpu: GpuDescription,
  { timings = [], counters = [] }: Partial<DeviceCheck>,
): DeviceDiagnosis {
  const offers = (suffix: string): boolean => gpu.extensions.some((name) => name.endsWith(suffix));
  return {
    name: gpu.name,
    type: DEVICE_TYPES[gpu.type] ?? 'other',
    driver: gpu.driver,
    apiVersion: versionOf(gpu.apiVersion),
    timestampPeriodNs: gpu.periodNs,
    features: {
      hostQueryReset: offers('_host_query_reset') || timings.some(({ reset }) => reset === 'host'),
      calibratedTimestamps: offers('_calibrated_timestamps'),
    },
    queues: gpu.families.map(({ flags, count, validBits }, family) => ({
      family,
      kinds: Object.entries(QUEUE_KINDS).flatMap(([kind, bit]) => (flags & bit ? [kind] : [])),
      count,
      timestampBits: validBits,
      timing: timings.find((timing) => timing.family === family) ?? null,
    })),
    counters,
  };
}

function problemsOf(device: string, { failure, layerLoaded, timings = [] }: Partial<DeviceCheck>): string[] {
  if (failure) return [`The check failed on ${device}: ${failure}. ${DRIVER_ADVICE}`];
  if (!layerLoaded) {
    return [
      'The Vulkan loader did not load the layer. Unset VK_LOADER_LAYERS_DISABLE, and switch off any override of ' +
        'layers by vkconfig. VK_LOADER_DEBUG=layer shows what the loader does.',
    ];
  }
  const usable = timings.filter(({ reset }) => reset !== 'unsupported');
  if (usable.length === 0) return [`No queue of ${device} has timestamps that can be used. ${DRIVER_ADVICE}`];
  return usable.flatMap(({ name, zone, hostNs, clockErrorNs }) => {
    if (!zone) return [`Work on the queue "${name}" of ${device} was not timed. ${DRIVER_ADVICE}`];
    const outsideNs = Math.max(-zone.startNs, zone.endNs - hostNs);
    if (outsideNs <= clockErrorNs) return [];
    return [
      `Work on the queue "${name}" of ${device} has timestamps that lie ${formatDuration(outsideNs)} outside the ` +
        `time in which the host saw it execute. ${DRIVER_ADVICE}`,
    ];
  });
}

function checkDevices(found: Diagnosis, gpus: GpuDescription[]): void {
  gpus.forEach((gpu, index) => {
    const check = probe<DeviceCheck>('probe.js', `${index}`);
    const device = describe(gpu, check);
    found.devices.push(device);
    found.problems.push(...problemsOf(gpu.name, check));
    if (check.layerLoaded) found.notes.push(...check.warnings!);
    if (!device.features.calibratedTimestamps) {
      found.notes.push(
        `${gpu.name} has no calibrated timestamps. Durations are exact, but their place on the host's clock is ` +
          'estimated. A newer driver may have them.',
      );
    }
  });
  if (found.devices.every(({ type }) => type === 'software')) {
    found.notes.push(
      "Only software Vulkan devices were found, so all times are those of the CPU. Install your GPU's Vulkan driver.",
    );
  }
}

function checkVulkan(found: Diagnosis): void {
  const noLayer = whyNoLayer();
  if (noLayer) return void found.problems.push(noLayer);
  found.layer = loadNative().corePath;
  found.drivers = driverManifests();

  const { loaderVersion, gpus = [], failure = 'it lists no device' } = probe<GpuCheck>('probe.js');
  found.loader = loaderVersion ? versionOf(loaderVersion) : null;
  if (gpus.length > 0) checkDevices(found, gpus);
  else found.problems.push(whyNoVulkan() ?? `No Vulkan driver works here: ${failure}. ${DRIVER_ADVICE}`);
}

function checkWebGpu(found: Diagnosis, path: string): void {
  const { failure, adapter, gpuNs, hostNs, warnings } = probe<WebGpuCheck>(
    'webgpu-probe.js',
    path,
  ) as WebGpuCheck;
  if (failure) return void found.notes.push(`WebGPU's own timestamps do not work here: ${failure}.`);
  found.webgpu = { adapter, gpuNs, hostNs };
  found.notes.push(...warnings);
}

/** A machine may have the driver only for its graphics, so what keeps CUDA from being traced is a note. */
async function checkCuda(found: Diagnosis): Promise<void> {
  const { failure, lacksDriver, timed = null, warnings = [] } = probe<CudaCheck>('cuda-probe.js');
  found.cuda = timed;
  found.notes.push(
    ...(failure ? [`CUDA does not work here: ${failure}. Check that nvidia-smi lists the GPU.`] : warnings),
  );
  if (!lacksDriver) found.gpuMetrics = await checkGpuMetrics();
}

/** Where there is no Vulkan at all, as on most Macs and many servers, the other APIs can still be traced. */
function excuseMissingVulkan(found: Diagnosis): void {
  const working = [found.webgpu && 'WebGPU', found.cuda && 'CUDA'].filter(Boolean).join(' and ');
  if (working && found.devices.length === 0)
    found.notes.push(
      ...found.problems.splice(0).map((problem) => `Only ${working} can be traced here. ${problem}`),
    );
}

/** Checks the loader, the layer, every GPU, CUDA and the project's WebGPU, as a traced program would find them. */
export async function diagnose(): Promise<Diagnosis> {
  const found: Diagnosis = {
    ok: false,
    loader: null,
    layer: null,
    drivers: [],
    devices: [],
    webgpu: null,
    cuda: null,
    gpuMetrics: [],
    problems: [],
    notes: [],
  };
  checkVulkan(found);
  if (canTraceCuda() && found.layer) await checkCuda(found);
  const webgpu = findWebGpuPackage();
  if (webgpu) checkWebGpu(found, webgpu);
  else if (found.devices.length === 0)
    found.notes.push(
      'WebGPU may be traceable without Vulkan. To check, run this in a project that has the webgpu package.',
    );
  excuseMissingVulkan(found);
  return { ...found, ok: found.problems.length === 0, problems: [...new Set(found.problems)] };
}
