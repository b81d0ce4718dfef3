// Every Node process under `gpu-tracer run` loads this first. It adds our toggles to the `webgpu` package's
// create(). It waits for Dawn's addon rather than for the package, so it also works on a bundle.

import { webgpuFlags } from '../tracer/webgpu';

const ENABLE = 'enable-dawn-features=';

/** Dawn heeds only the last flag of a name, so the program's toggles and ours go into one. */
function withToggles(flags: unknown): unknown {
  if (!Array.isArray(flags)) return flags;
  const enables = (flag: unknown): flag is string => typeof flag === 'string' && flag.startsWith(ENABLE);
  const lists = [flags.filter(enables).pop(), ...webgpuFlags].filter(enables);
  const toggles = new Set(lists.flatMap((flag) => flag.slice(ENABLE.length).split(',')).filter(Boolean));
  return [...(flags as unknown[]).filter((flag) => !enables(flag)), ENABLE + [...toggles].join(',')];
}

const dlopen = process.dlopen.bind(process);

process.dlopen = (...args) => {
  dlopen(...args);
  const addon = args[0] as { exports: { create?: (...args: unknown[]) => unknown } };
  if (!/dawn\.node$/.test(args[1])) return;
  const { create } = addon.exports;
  if (typeof create !== 'function') return;
  const value = (flags: unknown, ...rest: unknown[]): unknown => create(withToggles(flags), ...rest);
  // The addon's own property cannot be changed.
  addon.exports = Object.defineProperties(
    {},
    {
      ...Object.getOwnPropertyDescriptors(addon.exports),
      create: { value, enumerable: true },
    },
  );
};
