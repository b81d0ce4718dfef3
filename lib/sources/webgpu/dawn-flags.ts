// Dawn, the WebGPU implementation in the `webgpu` package, passes the names of WGSL functions on to Vulkan only if
// two toggles are enabled. Those are only for Vulkan: on Metal, a function with the name of one of Metal's own would then
// fail to compile. Dawn rounds WebGPU's timestamps unless a third is disabled.

import { createRequire } from 'node:module';
import type { WebGpuClasses } from './intercept';

const ENABLE = 'enable-dawn-features=';
const DISABLE = 'disable-dawn-features=';
const ROUNDING = 'timestamp_quantization';

const NAMES_FLAG = `${ENABLE}disable_symbol_renaming,use_user_defined_labels_in_backend`;

export const isTracingOff = (): boolean => process.env.GPU_TRACER_ENABLED === '0';

/** Dawn takes only the backend that its flags or its variable name, and otherwise the platform's own. */
export function dawnUsesVulkan(flags: readonly string[]): boolean {
  const backend = lastFlag(flags, 'backend=') ?? process.env.DAWNNODE_BACKEND;
  return backend ? /^(vulkan|vk)$/i.test(backend) : process.platform === 'linux';
}

/**
 * Pass these flags to `create()` of the `webgpu` package, so that zones are named after their WGSL functions. There are
 * none where Dawn does not use Vulkan, or with `GPU_TRACER_ENABLED=0`.
 */
export const webgpuFlags: string[] = dawnUsesVulkan([]) && !isTracingOff() ? [NAMES_FLAG] : [];

const enablesToggles = (flag: unknown): flag is string => typeof flag === 'string' && flag.startsWith(ENABLE);

/**
 * Merges the program's own flags for `create()` with {@link webgpuFlags}. Dawn heeds only the last
 * enable-dawn-features flag, so the toggles of both are put into one.
 *
 * @throws It never throws when `flags` is an array.
 * @example
 * import { withWebgpuFlags } from 'gpu-tracer';
 * import { create } from 'webgpu';
 *
 * const gpu = create(withWebgpuFlags(['enable-dawn-features=allow_unsafe_apis']));
 */
export function withWebgpuFlags(flags: readonly string[]): string[] {
  return isTracingOff() ? [...flags] : withNames(flags);
}

function withNames(flags: readonly string[]): string[] {
  if (!dawnUsesVulkan(flags)) return flags.filter((flag) => flag !== NAMES_FLAG);
  const own = flags.findLast((flag) => enablesToggles(flag) && flag !== NAMES_FLAG);
  const lists = [own, NAMES_FLAG].filter(enablesToggles);
  const toggles = new Set(lists.flatMap((flag) => flag.slice(ENABLE.length).split(',')).filter(Boolean));
  return [...flags.filter((flag) => !enablesToggles(flag)), ENABLE + [...toggles].join(',')];
}

/** What Dawn's addon exports. */
export interface DawnAddon {
  exports: { create?: (...args: unknown[]) => unknown; globals?: WebGpuClasses };
}

const isDawnAddon = (path: string, { exports }: DawnAddon): boolean =>
  path.endsWith('.node') && typeof exports?.create === 'function' && exports.globals?.GPU !== undefined;

export function onAddonLoaded(listener: (path: string, isDawn: boolean, addon: DawnAddon) => void): void {
  const dlopen = process.dlopen.bind(process);
  const hooked: typeof dlopen = (...args) => {
    dlopen(...args);
    listener(args[1], isDawnAddon(args[1], args[0] as DawnAddon), args[0] as DawnAddon);
  };
  Reflect.set(process, 'dlopen', hooked);
}

/** Calls `listener` whenever Dawn's addon has been loaded. Hooking the addon and not the package works in a bundle too. */
export function onDawnLoaded(listener: (addon: DawnAddon) => void): void {
  onAddonLoaded((_, isDawn, addon) => isDawn && listener(addon));
}

/** The addons that this thread has loaded, each with its path. */
export function loadedAddons(): [string, DawnAddon][] {
  const modules = Object.entries(createRequire(process.execPath).cache ?? {});
  return modules.flatMap(([path, module]) => (module && path.endsWith('.node') ? [[path, module]] : []));
}

export function loadedDawnAddons(): DawnAddon[] {
  return loadedAddons().flatMap(([path, addon]) => (isDawnAddon(path, addon) ? [addon] : []));
}

export const dawnNames: {
  /** Dawn is to keep names whichever flags its create() is given. */
  wanted: boolean;
  /** Every call of create() has had our toggles. Undefined if none has been seen. */
  given?: boolean;
} = { wanted: false };

/** From now on, a call of create() in a copy of Dawn that is loaded later goes to `handle`. */
export function wrapDawnCreate(
  handle: (flags: string[], create: (flags: string[]) => object, addon: DawnAddon) => object,
): void {
  onDawnLoaded((addon) => {
    const { create } = addon.exports;
    if (typeof create !== 'function') return;
    const value = (flags: unknown, ...rest: unknown[]): unknown =>
      Array.isArray(flags)
        ? handle(flags as string[], (amended) => create(amended, ...rest) as object, addon)
        : create(flags, ...rest);
    // The addon's `create` property is read-only, so the whole exports object is replaced.
    addon.exports = Object.defineProperties(
      {},
      { ...Object.getOwnPropertyDescriptors(addon.exports), create: { value, enumerable: true } },
    );
  });
}

/** Makes the flags given to Dawn's create() go through {@link withWebgpuFlags}, if they hold ours or names are wanted. */
export function amendDawnFlags(): void {
  wrapDawnCreate((flags, create) => {
    const amends = dawnNames.wanted || flags.includes(NAMES_FLAG);
    dawnNames.given = dawnNames.given !== false && amends;
    return create(amends ? withNames(flags) : flags);
  });
}

/** The value of the last flag with this prefix, which is the one that Dawn heeds. */
function lastFlag(flags: readonly unknown[], prefix: string): string | undefined {
  const found = flags.findLast((flag): flag is string => typeof flag === 'string' && flag.startsWith(prefix));
  return found?.slice(prefix.length);
}

/** Enables these toggles besides those that the flags do. */
export function withToggles(flags: string[], toggles: readonly string[]): string[] {
  return toggles.length === 0
    ? flags
    : [...flags, ENABLE + [lastFlag(flags, ENABLE), ...toggles].filter(Boolean).join(',')];
}

/** Adds the flag that keeps Dawn from rounding timestamps, unless the program has named that toggle itself. */
export function withoutRounding(flags: string[]): string[] {
  if (flags.some((flag) => typeof flag === 'string' && flag.includes(ROUNDING))) return flags;
  return [...flags, DISABLE + [lastFlag(flags, DISABLE), ROUNDING].filter(Boolean).join(',')];
}
