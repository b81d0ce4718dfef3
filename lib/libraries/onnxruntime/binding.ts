// What both hooks know of onnxruntime-node's addon: that of `gpu-tracer run` in hook.ts, and a tracer's in live-hook.ts.

export const OPERATORS = 'The operators of onnxruntime';

/**
 * Profiling ends after this many runs of a session, and cannot begin again. It slows each run, holds every event in
 * memory, and prints an error after a million of them.
 */
export const PROFILED_RUNS = 32;

export const SEVERAL_THREADS = 'several threads use it, and its profile is safe with one only';

/** It is among the options of a session that a tracer labels, so that any hook further in leaves the session alone. */
export const LABELLED_LIVE = Symbol.for('gpu-tracer.labelled-live');

const METHODS = ['loadModel', 'run', 'endProfiling', 'dispose'] as const;
export declare class Native {
  loadModel(...args: unknown[]): unknown;
  run(...args: unknown[]): unknown;
  endProfiling(...args: unknown[]): unknown;
  dispose(...args: unknown[]): unknown;
}

export interface Options {
  executionProviders?: (string | { name?: string } | undefined)[];
  enableProfiling?: unknown;
}

export const isBinding = (path: string): boolean => path.endsWith('onnxruntime_binding.node');

/** The class of sessions among the exports of the addon. Its methods are read-only, so a hook extends it. */
export function sessionClassOf(exports: Record<string, unknown>): typeof Native {
  const Base = exports.InferenceSession as typeof Native | undefined;
  const missing = METHODS.find((name) => typeof Base?.prototype?.[name] !== 'function');
  if (missing) throw new Error(`a session has no method ${missing}() in this version`);
  return Base!;
}

export const usesWebgpu = (options?: Options): boolean =>
  Array.isArray(options?.executionProviders) &&
  options.executionProviders.some((each) => (typeof each === 'string' ? each : each?.name) === 'webgpu');

/** A value that is not a boolean counts, because it must cause the same error as ever. */
export const hasOwnProfile = (options: Options): boolean =>
  'enableProfiling' in options && options.enableProfiling !== false;

/** The path of the profile starts with `prefix`. */
export const withProfile = (options: Options, prefix: string): Options =>
  Object.create(options, {
    enableProfiling: { value: true },
    profileFilePrefix: { value: prefix },
  }) as Options;

const OTHER_BACKENDS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'on macOS that uses Metal',
  win32: 'on Windows that uses Direct3D 12',
};

export function checkUsesVulkan(): void {
  const backend = OTHER_BACKENDS[process.platform];
  if (!backend) return;
  throw new Error(
    `its work is not traced. It has a WebGPU of its own, which is seen only through Vulkan, and ${backend}`,
  );
}
