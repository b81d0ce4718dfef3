import { GpuTracerError } from '../errors';
import { counterMask, DETAILS } from '../trace/format';
import { noLoader } from './diagnose';
import { checkVulkan } from './handles';
import { layerVariables } from './layer';
import { loadNative } from './load';
import { type Session, Status } from './native';
import type { Settings } from './options';
import type { Slots } from './slots';

/** Starts the core's side of a tracer. Without `vulkan`, that turns the layer on for the instances still to come. */
export function openSession(settings: Settings, slots: Slots): Session {
  const { addon, corePath } = loadNative();
  const vulkan = settings.vulkan === undefined ? undefined : checkVulkan(settings.vulkan);
  const { maxPendingZones, output = '' } = settings;
  const detail = DETAILS.indexOf(settings.detail);
  const counters = counterMask(settings.counters);
  const session = new addon.Session({ detail, maxPendingZones, counters, output, vulkan }, slots.memory);
  if (session.status !== Status.Ok) throw openError(session, output);
  if (vulkan) return session;

  for (const [name, value] of Object.entries(layerVariables(corePath, addon.getVariable))) {
    if (addon.getVariable(name) !== value) addon.setVariable(name, value);
  }
  return session;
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
