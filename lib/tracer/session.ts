import { resolve } from 'node:path';
import { GpuTracerError } from '../util/errors';
import { counterMask, DETAILS, toPpm } from '../format/records';
import { numbered, removeOlderHalf } from '../format/file-names';
import { noLoader } from '../sources/native/diagnose';
import { checkVulkan } from '../sources/native/handles';
import { layerVariables } from '../sources/native/layer';
import { loadNative, RUN_TRACE_VARIABLE } from '../sources/native/load';
import { type Session, Status } from '../sources/native/addon';
import type { TracerSettings } from './options';
import type { Slots } from '../sources/native/slots';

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
 * are created from now on.
 */
export function openSession(settings: TracerSettings, slots: Slots): { session: Session; warning?: string } {
  const { addon, corePath } = loadNative();
  const vulkan = settings.vulkan === undefined ? undefined : checkVulkan(settings.vulkan);
  const { maxPendingZones } = settings;
  const detail = DETAILS.indexOf(settings.detail);
  const counters = counterMask(settings.counters);
  const open = (output: string): Session =>
    new addon.Session(
      {
        source: vulkan ? 'vulkan-own-handles' : 'vulkan-layer',
        detail,
        overheadPpm: toPpm(settings.overhead),
        maxPendingZones,
        counters,
        output,
        vulkan,
      },
      slots.memory,
    );

  const wanted = outputPath(settings);
  let [output, session] = [wanted, open(wanted)];
  for (let number = 2; session.status === Status.OutputInUse; number++)
    session = open((output = numbered(wanted, number)));
  if (session.status !== Status.Ok) throw openError(session, settings.output!);
  if (output) removeOlderHalf(output);
  if (!vulkan) turnLayerOn(corePath);
  if (output === wanted) return { session };
  return {
    session,
    warning: `Another tracer in this process is writing ${wanted}, so this one writes ${output}.`,
  };
}

function turnLayerOn(corePath: string): void {
  const { addon } = loadNative();
  for (const [name, value] of Object.entries(layerVariables(corePath, addon.getVariable))) {
    if (addon.getVariable(name) !== value) addon.setVariable(name, value);
  }
}

function openError({ status, cause }: Session, output: string): GpuTracerError {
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
      return new GpuTracerError(
        'ERR_OUTPUT',
        `Cannot write the trace ${output}: ${cause}. Give the option output a path in a folder that you can write to.`,
      );
    default:
      return new GpuTracerError(
        'ERR_INVALID_HANDLE',
        "Vulkan's commands cannot be found for vulkan.device. Pass a live instance and device, and the " +
          'getInstanceProcAddr of the loader that made them.',
      );
  }
}
