// Dawn, in the `webgpu` package, keeps the names of WGSL functions only if it is given two toggles.

const ENABLE = 'enable-dawn-features=';

/** Pass to `create()` of the `webgpu` package, so that zones get their WGSL names. */
export const webgpuFlags: string[] = [`${ENABLE}disable_symbol_renaming,use_user_defined_labels_in_backend`];

const enablesToggles = (flag: unknown): flag is string => typeof flag === 'string' && flag.startsWith(ENABLE);

/**
 * The program's own flags for `create()`, together with {@link webgpuFlags}. Dawn heeds only the last flag of a name,
 * so the toggles of both go into one.
 *
 * @example
 * const gpu = create(withWebgpuFlags(['enable-dawn-features=allow_unsafe_apis']));
 */
export function withWebgpuFlags(flags: readonly string[]): string[] {
  const own = flags.findLast((flag) => enablesToggles(flag) && !webgpuFlags.includes(flag));
  const lists = [own, ...webgpuFlags].filter(enablesToggles);
  const toggles = new Set(lists.flatMap((flag) => flag.slice(ENABLE.length).split(',')).filter(Boolean));
  return [...flags.filter((flag) => !enablesToggles(flag)), ENABLE + [...toggles].join(',')];
}

/**
 * Once Dawn's addon loads, passes the flags of its create() through {@link withWebgpuFlags} wherever `wanted` says so.
 * It waits for the addon rather than for the package, so it also works on a bundle.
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
    // The addon's own property cannot be changed.
    addon.exports = Object.defineProperties(
      {},
      { ...Object.getOwnPropertyDescriptors(addon.exports), create: { value, enumerable: true } },
    );
  };
  Reflect.set(process, 'dlopen', amended);
}
