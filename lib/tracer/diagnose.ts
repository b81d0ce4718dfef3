// Why a tracer has nothing to show.

import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { loadNative } from './load';

export const LATE =
  'Vulkan was already in use when the first tracer was created, and instances and devices from before then are not ' +
  'traced. Call createGpuTracer() before the program sets up its GPU, or run it under "gpu-tracer run".';

export function noLoader(cause: string): string {
  return (
    `The Vulkan loader cannot be loaded (${cause}). Install it: on Debian and Ubuntu, ` +
    '"sudo apt-get install libvulkan1".'
  );
}

/** Whether the loader will find the manifest of any driver. Only on Linux are they all files in known places. */
function hasDriverManifest(): boolean {
  const { getVariable } = loadNative().addon;
  const list = (name: string, fallback = ''): string[] =>
    (getVariable(name) || fallback).split(delimiter).filter(Boolean);
  const chosen = [...list('VK_DRIVER_FILES'), ...list('VK_ICD_FILENAMES')];
  if (chosen.length > 0) return chosen.some(existsSync);
  const roots = [
    ...list('XDG_CONFIG_HOME', join(homedir(), '.config')),
    ...list('XDG_CONFIG_DIRS', '/etc/xdg'),
    '/etc',
    ...list('XDG_DATA_HOME', join(homedir(), '.local/share')),
    ...list('XDG_DATA_DIRS', '/usr/local/share:/usr/share'),
  ];
  const folders = roots.map((root) => join(root, 'vulkan/icd.d')).filter(existsSync);
  return (
    process.platform !== 'linux' ||
    list('VK_ADD_DRIVER_FILES').some(existsSync) ||
    folders.some((folder) => readdirSync(folder).length > 0)
  );
}

/** Why the layer has traced no device in this process; undefined if it has. */
export function whyNoDevice(): string | undefined {
  const { addon } = loadNative();
  const { instances, devices, late } = addon.layerActivity();
  if (devices > 0) return undefined;
  if (late) return LATE;
  const loaderFailure = instances === 0 && addon.probeLoader();
  if (loaderFailure) return noLoader(loaderFailure);
  if (instances === 0 && !hasDriverManifest()) {
    return (
      "No Vulkan driver was found. Install your GPU's, or with no GPU a software one: on Debian and Ubuntu, " +
      '"sudo apt-get install mesa-vulkan-drivers". If VK_DRIVER_FILES or VK_ICD_FILENAMES is set, check its path.'
    );
  }
  return instances === 0
    ? "Nothing was traced, because this process has not used Vulkan. Choose Vulkan as the GPU library's backend. If " +
        'a child process does the work, run the program under "gpu-tracer run".'
    : 'Nothing was traced: the program started Vulkan but created no device. Its GPU library may have rejected the ' +
        'driver, or fallen back to the CPU.';
}

/** Why a device gave no zones. */
export function whyNoZones(submissions: number, attached: boolean): string {
  if (submissions > 0) {
    return attached
      ? 'Work was submitted, but no zone was begun, and the detail "zones" makes none by itself. Call beginZone(), ' +
          'or choose a finer detail.'
      : 'Work was submitted, but none of its command buffers held a zone. Call beginZone() with { commandBuffer } ' +
          'while recording, and list that buffer in submit().';
  }
  return attached
    ? 'A Vulkan device was created, but no work was submitted to it while the tracer was open.'
    : 'No work was submitted through the tracer. With the option vulkan, wrap each vkQueueSubmit in tracer.submit().';
}
