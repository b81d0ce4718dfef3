import { resolve } from 'node:path';
import { GpuTracerError } from '../util/errors';
import { counterMask, DETAILS, FULL_START_NS, toPpm } from '../format/records';
import { pathRules } from '../util/path-rules';
import { cudaVariables, cudaWarnings } from '../sources/native/cuda';
import { LATE, noLoader, whyNoDevice } from '../sources/native/diagnose';
import { checkHandle, checkVulkan } from '../sources/native/handles';
import { layerVariables } from '../sources/native/layer';
import { loadNative, RUN_TRACE_VARIABLE } from '../sources/native/load';
import type { NativeSession } from '../sources/native/addon';
import { openRecordReader } from '../sources/native/record-reader';
import { Status } from '../sources/common/session';
import { Slots } from '../sources/common/slots';
import { dawnNames } from '../sources/webgpu/dawn-flags';
import { requests } from '../sources/webgpu/requests';
import { announceRead } from './labels';
import { labelThroughLayer } from './node-labels';
import type { TracerSettings } from './options';
import { openOutput, outputError, type OutputPath } from './output-path';
import { OwnTime } from './own-time';
import type { TracerSource, Warn } from './source';
import { watchWebGpu } from './watch-webgpu';

/** Connects a tracer to the Vulkan layer and CUDA, or with the option `vulkan` to the program's own handles. */
export function openNativeSource(settings: TracerSettings): TracerSource {
  const slots = new Slots(checkHandle);
  announceRead();
  const { session, output } = openSession(settings, slots);
  const { addon, conflict, corePath } = loadNative();
  const automatic = settings.vulkan === undefined;
  if (automatic) {
    dawnNames.wanted ||= DETAILS.indexOf(settings.detail) >= DETAILS.indexOf('barrier');
    if (settings.stacks) requests.stacks++;
    requests.layerTracers++;
    watchWebGpu();
    labelThroughLayer(settings, session, addon);
  }
  const isLate = automatic && addon.activityOf('vulkan-layer').late;
  if (isLate) addon.noteUntracedDevice();
  const startLiveOutputs = (warn: Warn) =>
    new (require('../live') as typeof import('../live')).LiveOutputs(session.id, automatic, settings, warn);
  return {
    session,
    slots,
    records: openRecordReader(session.id, { backlog: settings.maxRetainedZones }),
    automatic,
    windowTrackers: requests.trackers,
    warnings: [
      isLate && LATE,
      ...(automatic ? cudaWarnings(corePath, addon.getVariable) : []),
      output?.warning,
      conflict &&
        `Another copy of gpu-tracer was loaded first, and this one cannot share its native library (${conflict}), ` +
          'so each sees only some devices. Install only one version of gpu-tracer.',
    ].filter((text): text is string => Boolean(text)),
    openFullReader: () => openRecordReader(session.id, { hostEvents: true }),
    ownTime: new OwnTime(addon.hostNs, addon.addTracingTime, addon),
    finestDetail: () => addon.finestDetail(),
    whyNoDevice,
    ...((settings.console || settings.tracy) && { startLiveOutputs }),
    close() {
      if (settings.stacks) requests.stacks--;
      if (automatic) requests.layerTracers--;
      session.close();
      output?.release();
    },
  };
}

/**
 * The absolute path for the option `output`. It is empty without that option, or if `gpu-tracer run` already writes
 * this process's zones to that file.
 */
function outputPath({ output }: TracerSettings): string {
  if (output === undefined) return '';
  // The path is resolved now, because the program may change its working directory later.
  const path = resolve(output);
  return path === loadNative().addon.getVariable(RUN_TRACE_VARIABLE) ? '' : path;
}

/**
 * Opens a tracer's native session. Without the option `vulkan`, it also enables the layer for Vulkan instances that
 * are created from now on, and has CUDA load the core library when it starts.
 */
function openSession(
  settings: TracerSettings,
  slots: Slots,
): { session: NativeSession; output?: OutputPath } {
  const { addon, corePath } = loadNative();
  const vulkan = settings.vulkan === undefined ? undefined : checkVulkan(settings.vulkan);
  const { maxPendingZones } = settings;
  const detail = DETAILS.indexOf(settings.detail);
  const counters = counterMask(settings.counters);
  const open = (output: string): NativeSession =>
    new addon.Session(
      {
        source: vulkan ? 'vulkan-own-handles' : 'vulkan-layer',
        detail,
        overheadPpm: toPpm(settings.overhead),
        fullStartNs: settings.hasDefaultOverhead ? FULL_START_NS : 0,
        maxPendingZones,
        counters,
        output,
        paths: output && pathRules(),
        vulkan,
      },
      slots.memory,
    );

  let session!: NativeSession;
  // The core library decides by itself whether to replace the file or to join it.
  const tryPath = (path: string): boolean => {
    session = open(path);
    if (session.status === Status.OutputInUse) return false;
    if (session.status !== Status.Ok) throw openError(session, settings.output!);
    return true;
  };
  const wanted = outputPath(settings);
  const output = wanted ? openOutput(wanted, 'native', tryPath) : void tryPath('');
  if (!vulkan) turnSourcesOn(corePath);
  return { session, output };
}

function turnSourcesOn(corePath: string): void {
  const { addon } = loadNative();
  const variables = {
    ...layerVariables(corePath, addon.getVariable),
    ...cudaVariables(corePath, addon.getVariable),
  };
  for (const [name, value] of Object.entries(variables)) {
    if (addon.getVariable(name) !== value) addon.setVariable(name, value);
  }
}

function openError({ status, cause }: NativeSession, output: string): GpuTracerError {
  switch (status) {
    case Status.NoLoader:
      return new GpuTracerError(
        'ERR_NO_LOADER',
        `${noLoader(cause)} If the program brings its own, pass vulkan.getInstanceProcAddr.`,
      );
    case Status.BadFamily:
      return new GpuTracerError(
        'ERR_INVALID_OPTION',
        `${cause}. Pass the family that the queue was created in.`,
      );
    case Status.Output:
      return outputError(output, cause);
    default:
      return new GpuTracerError(
        'ERR_INVALID_HANDLE',
        "Vulkan's commands cannot be found for vulkan.device. Pass a live instance and device, and the " +
          'getInstanceProcAddr of the loader that made them.',
      );
  }
}
