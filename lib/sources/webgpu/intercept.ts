// How the methods of WebGPU's classes are wrapped, whether the Vulkan layer or WebGPU's own queries time the work:
//
//   const passes = createSideTable<Pass>();   // what is known of each object that is followed
//   intercept(prototype, passes, { draw: after((pass) => pass.draws++) });

import { type Method, wrapMethod } from '../../util/wrap-method';
import { tracingTime } from './tracing-time';

/** The classes of a WebGPU implementation, by name. */
export type WebGpuClasses = Partial<Record<string, { prototype: object }>>;

/** Gives the state of an object whose calls are to be handled. Calls on any other go straight to WebGPU. */
export interface States<State> {
  get(self: object): State | undefined;
}

export const EVERY_OBJECT: States<true> = { get: () => true };

/** `callee` is the function that the program called. */
export interface Call {
  original: Method;
  self: object;
  args: unknown[];
  callee: Method;
}

/** Takes the place of a method. */
export type Handler<State> = (state: State, call: Call) => unknown;

/** Calls a handler, and now and then times it. */
export function handleCall<State>(handle: Handler<State>, state: State, call: Call): unknown {
  if (!tracingTime.isDue()) return handle(state, call);
  return tracingTime.timeCall(call.original, (original) => handle(state, { ...call, original }));
}

/** Wraps those of the methods named in `handlers` that the class has, if there is such a class. */
export function intercept<State>(
  prototype: object | undefined,
  states: States<State>,
  handlers: Record<string, Handler<State>>,
): void {
  for (const [name, handle] of Object.entries(handlers)) {
    wrapMethod(
      prototype,
      name,
      (original) =>
        function callee(...args) {
          tracingTime.calls++;
          const state = states.get(this);
          if (!state) return original.apply(this, args);
          // Bun drops the frame of a function that ends in a call, and stacks are captured from this frame outwards.
          const result = handleCall(handle, state, { original, self: this, args, callee });
          return result;
        },
    );
  }
}

/** A handler that passes the call on, and then tells `note` unless it threw. */
export function after<State>(
  note: (state: State, args: unknown[], result: object, self: object) => void,
): Handler<State> {
  return (state, { original, self, args }) => {
    const result = original.apply(self, args);
    note(state, args, result as object, self);
    return result;
  };
}

/** Gives one handler to several methods. */
export function forEachOf<State>(
  names: readonly string[],
  handler: Handler<State>,
): Record<string, Handler<State>> {
  return Object.fromEntries(names.map((name) => [name, handler]));
}

/** Returns a function that takes any object, and calls `wrap` the first time that it meets that object's class. */
export function oncePerClass(wrap: (prototype: object) => void): (instance: object) => void {
  const wrapped = new WeakSet<object>();
  return (instance) => {
    const prototype = Object.getPrototypeOf(instance) as object;
    if (wrapped.has(prototype)) return;
    wrapped.add(prototype);
    wrap(prototype);
  };
}
