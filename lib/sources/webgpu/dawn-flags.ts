// Dawn, the WebGPU implementation in the `webgpu` package, passes the names of WGSL functions on to Vulkan only if
// two toggles are enabled.

const ENABLE = 'enable-dawn-features=';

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

/** Makes the flags given to Dawn's create() go through {@link withWebgpuFlags}, if they hold ours or names are wanted. */
export function amendDawnFlags(): void {
  onDawnLoaded((addon) => {
    const { create } = addon.exports;
    if (typeof create !== 'function') return;
    const amends = (flags: unknown): flags is string[] =>
      Array.isArray(flags) && (dawnNames.wanted || flags.includes(webgpuFlags[0]));
    const value = (flags: unknown, ...rest: unknown[]): unknown => {
      dawnNames.given = dawnNames.given !== false && amends(flags);
      return create(amends(flags) ? withWebgpuFlags(flags) : flags, ...rest);
    };
    // The addon's `create` property is read-only, so the whole exports object is replaced.
    addon.exports = Object.defineProperties(
      {},
      { ...Object.getOwnPropertyDescriptors(addon.exports), create: { value, enumerable: true } },
    );
  });
}
