// Explains why a command left its trace empty.

import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';
import { adviceForUnused, whyNoLayer, whyNoVulkan } from '../../sources/native/diagnose';
import { messageOf } from '../../util/errors';
import type { RunSettings } from '../settings/table';
import { API_NAMES, apisOf } from './environment';
import { checkDiskSpace } from './trace-file';

/** Commands that start another command with a fresh environment, or in a container or on another machine. */
const ISOLATING_COMMANDS = [
  'sudo',
  'doas',
  'su',
  'pkexec',
  'ssh',
  'docker',
  'podman',
  'flatpak',
  'systemd-run',
];
const SET_ID_BITS = 0o6000;

const NO_WEBGPU =
  'No process requested a WebGPU device from the webgpu package or from navigator.gpu. The Workers of Bun ' +
  'and Deno, and libraries that use the GPU from native code, such as llama.cpp and onnxruntime-node, are seen only ' +
  'through Vulkan or CUDA.';

function isPrivileged(file: string): boolean {
  const folders = file.includes('/') ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  const found = folders.map((folder) => resolve(folder, file)).find(existsSync);
  return found !== undefined && (statSync(found).mode & SET_ID_BITS) !== 0;
}

export function whyNothingWritten(
  trace: string,
  [file, first]: string[],
  warnings: string[],
  settings: Pick<RunSettings, 'api'>,
): string {
  try {
    accessSync(trace, constants.W_OK);
    checkDiskSpace(trace);
  } catch (error) {
    return `The trace cannot be written: ${messageOf(error)}. Make room, or choose another path with -o.`;
  }
  if (
    ISOLATING_COMMANDS.includes(basename(file)) ||
    (basename(file) === 'env' && /^(-|-i|--ignore-environment)$/.test(first))
  ) {
    return (
      `The layer cannot load, because ${file} drops the variables that turn it on. ` +
      `Put gpu-tracer inside that command: have ${file} start "gpu-tracer run".`
    );
  }
  if (isPrivileged(file)) {
    return `The layer cannot load, because ${file} is setuid or setgid. Trace a copy that is not.`;
  }
  const apis = apisOf(settings);
  const native = apis.flatMap((api) => (api === 'webgpu' ? [] : API_NAMES[api]));
  if (native.length === 0) return warnings.join(' ') || `${NO_WEBGPU} ${whyNoLayer() ?? 'Use --api auto.'}`;
  const broken = apis.includes('vulkan') && whyNoLayer();
  if (broken) return broken;
  if (warnings.length > 0) return warnings.join(' ');
  const unused =
    `No process used ${adviceForUnused(native)}, and check that no script that starts the program clears the ` +
    'environment.';
  const more = apis.includes('vulkan') ? whyNoVulkan() : 'To trace the other APIs too, leave out --api.';
  return `${unused} ${more ?? ''}`.trim();
}
