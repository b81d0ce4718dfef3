// Tells the tracer's own calls of WebGPU from the program's. Both go through the same wrappers.

import { type Method, replaceMethod } from '../wrap-method';
import { host } from './host';

export const ownCalls = {
  active: false,
  /** The time that they have taken since a submission last reported it. */
  unreportedNs: 0,
};

/** Calls `action`, during which the wrappers pass every call straight on. Its time counts as a cost of tracing. */
export function asTracer<T>(action: () => T): T {
  if (ownCalls.active) return action();
  const startNs = host.nowNs();
  ownCalls.active = true;
  try {
    return action();
  } finally {
    ownCalls.active = false;
    ownCalls.unreportedNs += host.nowNs() - startNs;
  }
}

export type Prototype = Record<string, unknown>;

/** Takes the place of a method, for an object that has a state. `callee` is the function that the program called. */
export type Handler<State> = (
  state: State,
  call: { original: Method; self: object; args: unknown[]; callee: Method },
) => unknown;

/** Wraps methods so that the program's calls on the objects in `states` go to their handlers. */
export function intercept<State>(
  prototype: Prototype,
  states: Pick<WeakMap<object, State>, 'get'>,
  handlers: Record<string, Handler<State>>,
): void {
  for (const [name, handle] of Object.entries(handlers)) {
    replaceMethod(
      prototype,
      name,
      (original) =>
        function callee(...args) {
          const state = ownCalls.active ? undefined : states.get(this);
          return state ? handle(state, { original, self: this, args, callee }) : original.apply(this, args);
        },
    );
  }
}

/** A handler that passes the call on, and then tells `note` unless it threw. */
export function after<State>(note: (state: State, args: unknown[], result: object) => void): Handler<State> {
  return (state, { original, self, args }) => {
    const result = original.apply(self, args);
    note(state, args, result as object);
    return result;
  };
}

/** Returns a function that takes any object, and calls `wrap` the first time that it meets that object's class. */
export function oncePerClass(wrap: (prototype: Prototype) => void): (instance: object) => void {
  const wrapped = new WeakSet<object>();
  return (instance) => {
    const prototype = Object.getPrototypeOf(instance) as Prototype;
    if (wrapped.has(prototype)) return;
    wrapped.add(prototype);
    wrap(prototype);
  };
}

/**
 * A descriptor with one member replaced. The others are read from the original, on which its getters must run. Another
 * wrapper may copy it or assign to it.
 */
export function withMember(descriptor: object | null | undefined, name: string, value: unknown): object {
  const original = descriptor ?? {};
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
