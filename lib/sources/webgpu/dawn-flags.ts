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

/**
 * Wraps process.dlopen so that, when Dawn's addon is loaded, the flags given to its create() go through {@link
 * withWebgpuFlags} whenever `wanted` returns true. Hooking the addon and not the package makes it work in a bundle
 * too.
 */
export function amendDawnFlags(wanted: (flags: unknown[]) => boolean): void {
  const dlopen = process.dlopen.bind(process);
  const amended: typeof dlopen = (...args) => {
    dlopen(...args);
    const addon = args[0] as { exports: { create?: (...args: unknown[]) => unknown } };
    if (!/dawn\.node$/.test(args[1])) return;
    const { create } = addon.exports;
    if (typeof create !== 'function') return;
    const value = (flags: unknown, ...rest: unknown[]): unknown =>
      create(Array.isArray(flags) && wanted(flags) ? withWebgpuFlags(flags as string[]) : flags, ...rest);
    // The addon's `create` property is read-only, so the whole exports object is replaced.
    addon.exports = Object.defineProperties(
      {},
      { ...Object.getOwnPropertyDescriptors(addon.exports), create: { value, enumerable: true } },
    );
  };
  Reflect.set(process, 'dlopen', amended);
}
