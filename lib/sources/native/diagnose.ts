// Finds out why the native library has traced nothing.

import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { messageOf } from '../../util/errors';
import { packageFolder } from '../../util/package-folder';
import { canTraceCuda } from './cuda';
import { canNameLayer, layerManifest } from './layer';
import { loadNative } from './load';
import { explainOtherApiOfThisProcess } from './other-apis';

export const LATE =
  'Vulkan was already in use when the first tracer was created, and instances and devices from before then are not ' +
  'traced. Call createGpuTracer() before the program sets up its GPU, or run it under "gpu-tracer run".';

const NO_DEVICE =
  'Nothing was traced: the program started Vulkan but created no device. Its GPU library may have rejected the ' +
  'driver, or fallen back to the CPU.';

const NO_CUDA_CONTEXT =
  'Nothing was traced: the program started CUDA but gave it no work. Its GPU library may have fallen back to the CPU.';

const CUDA_REFUSED =
  'Nothing was traced: the program started CUDA, which cannot be traced here. Another warning says why.';

const PRIVILEGED =
  'The layer cannot load, because the Vulkan loader takes no layer from the environment of a process that runs as ' +
  'administrator, or is setuid or setgid. Run the program without those rights.';

const DYLD = 'DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"';

function whereToGetLoader(): string {
  if (process.platform === 'win32') return "it comes with your GPU's driver";
  if (process.platform !== 'darwin') return 'on Debian and Ubuntu, "sudo apt-get install libvulkan1"';
  return (
    `"brew install vulkan-loader molten-vk". A program finds it with ${DYLD}, but macOS drops that variable in npx, ` +
    `npm and every script that starts with #!. So set it right before node. Then gpu-tracer run -- env ${DYLD} node app.js finds it. ` +
    `Likewise, ${DYLD} node "${join(packageFolder(), 'dist/cli/main.js')}" doctor will check it`
  );
}

/** Ends a sentence that says which APIs were not used. */
export function adviceForUnused(apis: string[]): string {
  return `${apis.join(' or ')}. Choose ${apis.length > 1 ? 'one of them' : apis[0]} as the GPU library's backend`;
}

export function noLoader(cause: string): string {
  return `The Vulkan loader cannot be loaded (${cause}). Install it: ${whereToGetLoader()}.`;
}

/** The manifests of the drivers that the loader will try. Only on Linux are they all files in known places. */
export function driverManifests(): string[] {
  const { getVariable } = loadNative().addon;
  const list = (name: string, fallback = ''): string[] =>
    (getVariable(name) || fallback).split(delimiter).filter(Boolean);
  const roots = [
    ...list('XDG_CONFIG_HOME', join(homedir(), '.config')),
    ...list('XDG_CONFIG_DIRS', '/etc/xdg'),
    '/etc',
    ...list('XDG_DATA_HOME', join(homedir(), '.local/share')),
    ...list('XDG_DATA_DIRS', '/usr/local/share:/usr/share'),
  ];
  const chosen = list('VK_DRIVER_FILES', getVariable('VK_ICD_FILENAMES'));
  const usual = [...list('VK_ADD_DRIVER_FILES'), ...roots.map((root) => join(root, 'vulkan/icd.d'))];
  return [...new Set(chosen.length > 0 ? chosen : usual)].flatMap(manifestsAt);
}

function manifestsAt(path: string): string[] {
  try {
    return readdirSync(path).flatMap((name) => (name.endsWith('.json') ? [join(path, name)] : []));
  } catch {
    return path.endsWith('.json') && existsSync(path) ? [path] : [];
  }
}

/** Why a Vulkan loader cannot load the layer; undefined if it can. */
export function whyNoLayer(): string | undefined {
  try {
    const { addon, corePath } = loadNative();
    if (addon.loaderIgnoresVariables()) return PRIVILEGED;
    if (!canNameLayer(corePath)) {
      const sign = delimiter === ':' ? 'colon' : 'semicolon';
      return (
        `The layer cannot load, because its folder ${dirname(corePath)} has a ${sign} in its path, and the Vulkan ` +
        'loader takes that for the end of a path. Move the project to a folder that has none.'
      );
    }
    const manifest = layerManifest(corePath);
    return existsSync(manifest)
      ? undefined
      : `The layer cannot load, because ${manifest} is missing. Install the package again.`;
  } catch (error) {
    return `The layer cannot load. ${messageOf(error)}`;
  }
}

/** Why the system's Vulkan loader or drivers cannot be used; undefined if no cause is known. */
export function whyNoVulkan(): string | undefined {
  const loaderFailure = loadNative().addon.probeLoader();
  if (loaderFailure) return noLoader(loaderFailure);
  if (process.platform !== 'linux' || driverManifests().length > 0) return undefined;
  return (
    "No Vulkan driver was found. Install your GPU's, or with no GPU a software one: on Debian and Ubuntu, " +
    '"sudo apt-get install mesa-vulkan-drivers". If VK_DRIVER_FILES or VK_ICD_FILENAMES is set, check its path.'
  );
}

/** Why no device has been traced in this process; undefined if one has. */
export function whyNoDevice(): string | undefined {
  const { addon } = loadNative();
  const { instances, devices, late } = addon.activityOf('vulkan-layer');
  if (devices > 0) return undefined;
  if (late) return LATE;
  const cuda = addon.activityOf('cuda');
  if (cuda.instances > 0) return cuda.devices > 0 ? NO_CUDA_CONTEXT : CUDA_REFUSED;
  if (instances > 0) return NO_DEVICE;
  return (
    explainOtherApiOfThisProcess() ??
    whyNoVulkan() ??
    whyNoLayer() ??
    `Nothing was traced, because this process has not used ${adviceForUnused(canTraceCuda() ? ['Vulkan', 'CUDA'] : ['Vulkan'])}. If ` +
      'a child process does the work, run the program under "gpu-tracer run".'
  );
}
