export type Method<This> = (this: This, ...args: unknown[]) => unknown;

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
export function wrapMethod<This>(
  object: unknown,
  owner: string,
  name: string,
  wrap: (original: Method<This>) => Method<This>,
): void {
  const holder = holderOf(object, name);
  const original: unknown = holder && Object.getOwnPropertyDescriptor(holder, name)?.value;
  if (typeof original !== 'function') throw new Error(`${owner} has no method ${name}() in this version`);
  if (wrappers.has(original)) return;
  const value = wrap(original as Method<This>);
  Object.defineProperties(value, { name: { value: original.name }, length: { value: original.length } });
  wrappers.add(value);
  Object.defineProperty(holder, name, { value });
}
