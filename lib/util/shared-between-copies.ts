/** jest gives each test a copy of `process`, but nothing of the global object. */
const holder: object = (globalThis as { process?: object }).process ?? globalThis;

/**
 * One value for all the copies of the package in a thread, such as that of a global `gpu-tracer run` and the project's. The
 * first copy gives it. End `name` in a number, and raise that with any change to the value's type.
 */
export function sharedBetweenCopies<T>(name: string, value: T): T {
  const key = Symbol.for(`gpu-tracer.${name}`);
  if (!(key in holder)) Reflect.defineProperty(holder, key, { value });
  return (Reflect.get(holder, key) as T | undefined) ?? value;
}
