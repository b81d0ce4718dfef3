// Dawn, the WebGPU implementation in the `webgpu` package, passes the names of WGSL functions on to Vulkan only if
// two toggles are enabled. It rounds WebGPU's timestamps unless a third is disabled.

const ENABLE = 'enable-dawn-features=';
const DISABLE = 'disable-dawn-features=';
const ROUNDING = 'timestamp_quantization';

/** Pass these flags to `create()` of the `webgpu` package, so that zones are named after their WGSL functions. */
export const webgpuFlags: string[] = [`${ENABLE}disable_symbol_renaming,use_user_defined_labels_in_backend`];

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
  const own = flags.findLast((flag) => enablesToggles(flag) && !webgpuFlags.includes(flag));
  const lists = [own, ...webgpuFlags].filter(enablesToggles);
  const toggles = new Set(lists.flatMap((flag) => flag.slice(ENABLE.length).split(',')).filter(Boolean));
  return [...flags.filter((flag) => !enablesToggles(flag)), ENABLE + [...toggles].join(',')];
}

/** What Dawn's addon exports. */
export interface DawnAddon {
  exports: { create?: (...args: unknown[]) => unknown; globals?: unknown };
}

export const isDawnAddon = (path: string): boolean => /dawn\.node$/.test(path);

/** Calls `listener` whenever Dawn's addon has been loaded. Hooking the addon and not the package works in a bundle too. */
export function onDawnLoaded(listener: (addon: DawnAddon) => void): void {
  const dlopen = process.dlopen.bind(process);
  const hooked: typeof dlopen = (...args) => {
    dlopen(...args);
    if (isDawnAddon(args[1])) listener(args[0] as DawnAddon);
  };
  Reflect.set(process, 'dlopen', hooked);
}

export const dawnNames: {
  /** Dawn is to keep names whichever flags its create() is given. */
  wanted: boolean;
  /** Every call of create() has had our toggles. Undefined if none has been seen. */
  given?: boolean;
} = { wanted: false };

/** From now on, a call of create() in a copy of Dawn that is loaded later goes to `handle`. */
export function wrapDawnCreate(
  handle: (flags: string[], create: (flags: string[]) => object) => object,
): void {
  onDawnLoaded((addon) => {
    const { create } = addon.exports;
    if (typeof create !== 'function') return;
    const value = (flags: unknown, ...rest: unknown[]): unknown =>
      Array.isArray(flags)
        ? handle(flags as string[], (amended) => create(amended, ...rest) as object)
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
    const amends = dawnNames.wanted || flags.includes(webgpuFlags[0]);
    dawnNames.given = dawnNames.given !== false && amends;
    return create(amends ? withWebgpuFlags(flags) : flags);
  });
}

/** The value of the last flag with this prefix, which is the one that Dawn heeds. */
export function lastFlag(flags: readonly unknown[], prefix: string): string | undefined {
  const found = flags.findLast((flag): flag is string => typeof flag === 'string' && flag.startsWith(prefix));
  return found?.slice(prefix.length);
}

/** Adds the flag that keeps Dawn from rounding timestamps, unless the program has named that toggle itself. */
export function withoutRounding(flags: string[]): string[] {
  if (flags.some((flag) => typeof flag === 'string' && flag.includes(ROUNDING))) return flags;
  return [...flags, DISABLE + [lastFlag(flags, DISABLE), ROUNDING].filter(Boolean).join(',')];
}
