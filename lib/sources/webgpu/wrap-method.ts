export type Method = (this: object, ...args: unknown[]) => unknown;

/** The classes of a WebGPU implementation, by name. */
export type WebGpuClasses = Partial<Record<string, { prototype: Record<string, unknown> }>>;

/**
 * Replaces a method by what `wrap` makes of it, with the same name, length and property attributes. It does nothing
 * if the method is missing or cannot be replaced.
 */
export function replaceMethod(
  prototype: Record<string, unknown>,
  name: string,
  wrap: (original: Method) => Method,
): void {
  const original = prototype[name];
  if (typeof original !== 'function') return;
  const value = Object.defineProperties(wrap(original as Method), {
    name: { value: original.name },
    length: { value: original.length },
  });
  Reflect.defineProperty(prototype, name, { value });
}

/** The same for a method of one of `classes`, if that class exists. */
export function wrapMethod(
  classes: WebGpuClasses,
  className: string,
  name: string,
  wrap: (original: Method) => Method,
): void {
  const prototype = classes[className]?.prototype;
  if (prototype) replaceMethod(prototype, name, wrap);
}
