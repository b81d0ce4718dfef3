// A program that sees a feature such as timestamp-query may start to use it. So one that has not asked for it does not see it.

import { type Device, TIMESTAMP_QUERY } from '../api';
import { intercept, oncePerClass } from '../intercept';
import { host } from './host';
import { inProgramCalls, withMember } from './own-calls';

const SET_METHODS = ['has', 'keys', 'values', 'entries', 'forEach', Symbol.iterator] as const;

const hidden = new WeakMap<object, true>();

const wrapClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(hidden), {
    createQuerySet(_, { original, self, args }) {
      const descriptor = args[0] as { type?: unknown } | undefined;
      if (descriptor?.type !== 'timestamp') return original.apply(self, args);
      // Deno gives a validation error instead of throwing, as it does for a set that is too large.
      if (host.isDeno) return original.call(self, withMember(descriptor, 'count', 2 ** 16));
      throw new TypeError(`A query set of the type "timestamp" needs the feature "${TIMESTAMP_QUERY}".`);
    },
  }),
);

/** `added` are the features that only the tracer has asked for. */
export function hideFeatures(device: Device, added: readonly string[]): void {
  const real = device.features;
  const names = new Set([...real].filter((name) => !added.includes(name)));
  const features = Object.create(Object.getPrototypeOf(real) as object, {
    size: { value: names.size },
  }) as object;
  for (const key of SET_METHODS) {
    const value = (names[key] as () => unknown).bind(names);
    if (key in real) Object.defineProperty(features, key, { value });
  }
  Reflect.defineProperty(device, 'features', { value: features, configurable: true });
  if (!added.includes(TIMESTAMP_QUERY)) return;
  wrapClassOf(device);
  hidden.set(device, true);
}
