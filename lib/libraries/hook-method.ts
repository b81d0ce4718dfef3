import { type Method, wrapMethod } from '../util/wrap-method';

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
