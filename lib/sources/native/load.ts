import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { GpuTracerError, messageOf } from '../../util/errors';
import { packageFolder } from '../../util/package-folder';
import type { Addon } from './addon';

const ADDON = 'gpu_tracer.node';
const SUFFIXES: Partial<Record<NodeJS.Platform, string>> = { win32: 'dll', darwin: 'dylib' };
const LAYER = `gpu_tracer_layer.${SUFFIXES[process.platform] ?? 'so'}`;
const TARGET = `${process.platform}-${process.arch}`;
const OLDEST_GLIBC = '2.28';

/** Holds the path of the core library that a process, or a whole `gpu-tracer run`, has chosen. */
export const CORE_VARIABLE = 'GPU_TRACER_CORE';

/** Names the trace of the `gpu-tracer run` that this process is part of. */
export const RUN_TRACE_VARIABLE = 'GPU_TRACER_RUN_TRACE';

export interface Native {
  readonly addon: Addon;
  /** The core library, which holds the layer. The layer's manifest lies beside it. */
  readonly corePath: string;
  /** If the process had already chosen a core library that this copy cannot use, why it cannot. */
  readonly conflict: string | undefined;
}

/** Why the prebuilds cannot run with this system's C library, if they cannot. */
function libcMismatch(): string {
  if (process.platform !== 'linux') return '';
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const found = header.glibcVersionRuntime;
  if (found && found.localeCompare(OLDEST_GLIBC, 'en', { numeric: true }) >= 0) return '';
  const has = found ? `glibc ${found}` : 'another C library, such as musl';
  return `The prebuilds need glibc ${OLDEST_GLIBC} or later, and this system has ${has}. `;
}

function loadError(cause: string, options?: ErrorOptions): GpuTracerError {
  return new GpuTracerError(
    'ERR_NATIVE_LOAD',
    `Cannot load the native part of gpu-tracer for ${TARGET}: ${cause}. ${libcMismatch()}` +
      'WebGPU can be traced without it, with the option webgpu or --api webgpu. ' +
      'Install the package again if it is damaged. Otherwise build it for this system: ' +
      `npm run --prefix "${packageFolder()}" build:source`,
    options,
  );
}

/** The folder that holds this installation's addon, layer and manifest. A local build comes before a prebuild. */
function findNativeDirectory(): string | undefined {
  const places = ['build/Release', `prebuilds/${TARGET}`].map((place) => join(packageFolder(), place));
  return places.find((place) => existsSync(join(place, ADDON)));
}

function nativeDirectory(): string {
  const found = findNativeDirectory();
  if (found) return found;
  const prebuilds = join(packageFolder(), 'prebuilds');
  const others = existsSync(prebuilds) ? readdirSync(prebuilds).filter((name) => name !== TARGET) : [];
  const offer = others.length > 0 ? ` (there are prebuilds for ${others.join(', ')})` : '';
  throw loadError(`${join(prebuilds, TARGET, ADDON)} does not exist${offer}`);
}

/** Whether this installation has native libraries for this platform. */
export function hasNative(): boolean {
  return findNativeDirectory() !== undefined;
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

  // Every copy of the package in a process must use the same core library, or they would not see the same devices.
  const chosen = addon.getVariable(CORE_VARIABLE);
  const refusal = chosen && addon.loadCore(chosen);
  if (chosen && !refusal) return (native = { addon, corePath: chosen, conflict: undefined });
  const corePath = ownCorePath();
  const failure = addon.loadCore(corePath);
  if (failure) throw loadError(failure);
  return (native = { addon, corePath, conflict: refusal ? `${chosen}: ${refusal}` : undefined });
}
