export type Method<This = object> = (this: This, ...args: unknown[]) => unknown;

/**
 * Replaces a method of `holder` by what `wrap` makes of it, with the same name, length and property attributes. Returns
 * false if the method is missing or cannot be replaced.
 */
export function wrapMethod<This = object>(
  holder: object | null | undefined,
  name: string,
  wrap: (original: Method<This>) => Method<This>,
): boolean {
  const original: unknown = holder && Reflect.get(holder, name);
  if (!holder || typeof original !== 'function') return false;
  const value = Object.defineProperties(wrap(original as Method<This>), {
    name: { value: original.name },
    length: { value: original.length },
  });
  return Reflect.defineProperty(holder, name, { value });
}

/** Has `note` see the arguments and the object before each call of a method. */
export function beforeMethod(
  holder: object | undefined,
  name: string,
  note: (args: unknown[], self: unknown) => void,
): void {
  wrapMethod<unknown>(
    holder,
    name,
    (original) =>
      function (...args) {
        note(args, this);
        return original.apply(this, args);
      },
  );
}
