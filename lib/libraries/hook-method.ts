import { type Method, wrapMethod } from '../util/wrap-method';
import { inLayer } from './current-layer';
import type { Fail } from './watching';

const wrappers = new WeakSet<object>();

/** The object or prototype that defines a property of `object`. */
export function holderOf(object: unknown, name: string): object | null | undefined {
  let holder = object as object | null | undefined;
  while (holder && !Object.hasOwn(holder, name)) holder = Object.getPrototypeOf(holder) as object | null;
  return holder;
}

/**
 * Replaces a method of `object` where it is defined, which is usually on a prototype, unless that has been done. Throws
 * if there is no such method. `owner` is what the error calls the object.
 */
export function hookMethod<This>(
  object: unknown,
  owner: string,
  name: string,
  wrap: (original: Method<This>) => Method<This>,
): void {
  const holder = holderOf(object, name);
  if (holder && wrappers.has(Reflect.get(holder, name) as object)) return;
  if (!wrapMethod(holder, name, wrap)) throw new Error(`${owner} has no method ${name}() in this version`);
  wrappers.add(Reflect.get(holder!, name) as object);
}

/** Gives a `wrap` for hookMethod() that runs each call `within` the name which `labelOf` finds for it. */
export const labelled =
  (labelOf: (args: unknown[], self: unknown) => string, fail: Fail, within = inLayer) =>
  (encode: Method<unknown>): Method<unknown> =>
    function (...args) {
      let label = '';
      try {
        label = labelOf(args, this);
      } catch (error) {
        fail(error);
      }
      return within(label, () => encode.apply(this, args));
    };
