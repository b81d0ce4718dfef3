import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GpuTracerError, messageOf } from '../errors';
import type { Addon } from './native';

const ADDON = 'gpu_tracer.node';
const LAYER = 'gpu_tracer_layer.so';

/** Names the layer's library that a process, or a whole `gpu-tracer run`, has settled on. */
export const CORE_VARIABLE = 'GPU_TRACER_CORE';

export interface Native {
  readonly addon: Addon;
  /** The library that holds the layer and the core. Its manifest lies beside it. */
  readonly corePath: string;
  /** Why the library that the process had settled on is not this one, if it is not. */
  readonly conflict: string | undefined;
}

function loadError(cause: string, options?: ErrorOptions): GpuTracerError {
  return new GpuTracerError(
    'ERR_NATIVE_LOAD',
    `Cannot load the native part of gpu-tracer for ${process.platform}-${process.arch}: ${cause}. ` +
      'Install the package again, or build it from source with "npm run build" in its folder.',
    options,
  );
}

/** The folder that holds this installation's addon, layer and manifest. A local build comes before a prebuild. */
function nativeDirectory(): string {
  const root = join(__dirname, '../..');
  const places = [
    join(root, 'build/Release'),
    join(root, 'prebuilds', `${process.platform}-${process.arch}`),
  ];
  const found = places.find((place) => existsSync(join(place, ADDON)));
  if (!found) throw loadError(`${ADDON} is not in ${places.join(' or ')}`);
  return found;
}

export function ownCorePath(): string {
  return join(nativeDirectory(), LAYER);
}

let native: Native | undefined;

export function loadNative(): Native {
  if (native) return native;
  const path = join(nativeDirectory(), ADDON);
  const loaded = { exports: {} as Addon };
  try {
    process.dlopen(loaded, path);
  } catch (cause) {
    throw loadError(messageOf(cause), { cause });
  }
  const addon = loaded.exports;

  // Every copy of the package in a process must use one core, or they would not see the same devices.
  const settled = addon.getVariable(CORE_VARIABLE);
  const refusal = settled && addon.loadCore(settled);
  if (settled && !refusal) return (native = { addon, corePath: settled, conflict: undefined });
  const corePath = ownCorePath();
  const failure = addon.loadCore(corePath);
  if (failure) throw loadError(failure);
  return (native = { addon, corePath, conflict: refusal ? `${settled}: ${refusal}` : undefined });
}
