// Tells the tracer's own calls of WebGPU from the program's. Both go through the same wrappers.

import type { States } from '../intercept';
import { tracingTime } from '../tracing-time';

export const ownCalls = { active: false };

/**
 * Calls `action`, during which the wrappers pass every call straight on. Its time counts as a cost of tracing. A
 * profile's reader knows it by its name, which a method keeps when it is minified.
 */
export const { asTracer } = {
  asTracer<T>(this: void, action: () => T): T {
    if (ownCalls.active) return action();
    const startMs = tracingTime.nowMs();
    ownCalls.active = true;
    try {
      return action();
    } finally {
      ownCalls.active = false;
      tracingTime.addSince(startMs);
    }
  },
};

/** Gives no state during the tracer's own calls, so that only the program's are handled. */
export function inProgramCalls<State>(states: States<State>): States<State> {
  return { get: (self) => (ownCalls.active ? undefined : states.get(self)) };
}

/**
 * A descriptor with one member replaced. The others are read from the original, on which its getters must run. Another
 * wrapper may copy it or assign to it.
 */
export function withMember(descriptor: object | null | undefined, name: string, value: unknown): object {
  if (!descriptor) return { [name]: value };
  const original = descriptor;
  const get = (own: object, key: PropertyKey): unknown =>
    Reflect.get(Object.hasOwn(own, key) ? own : original, key);
  return new Proxy(
    { [name]: value },
    {
      get,
      set: (own, key, assigned) => Reflect.set(own, key, assigned),
      has: (own, key) => key in own || key in original,
      ownKeys: (own) => [...new Set([...Reflect.ownKeys(original), ...Reflect.ownKeys(own)])],
      getPrototypeOf: () => Reflect.getPrototypeOf(original),
      getOwnPropertyDescriptor(own, key) {
        const found = Reflect.getOwnPropertyDescriptor(original, key);
        return (
          Reflect.getOwnPropertyDescriptor(own, key) ??
          (found && { get: () => get(own, key), enumerable: found.enumerable, configurable: true })
        );
      },
    },
  );
}

export const isIterable = (value: unknown): value is Iterable<unknown> =>
  typeof value === 'object' && value !== null && Symbol.iterator in value;
