/** jest gives each test a copy of `process`, but nothing of the global object. A page may make up a `process` later. */
const holder: object =
  'isSecureContext' in globalThis ? globalThis : ((globalThis as { process?: object }).process ?? globalThis);

const keyOf = (name: string): symbol => Symbol.for(`gpu-tracer.${name}`);

/** The value that some copy has shared under this name, if any has. */
export function findShared<T>(name: string): T | undefined {
  return Reflect.get(holder, keyOf(name)) as T | undefined;
}

/**
 * One value for all the copies of the package in a thread, such as that of a global `gpu-tracer run` and the project's. The
 * first copy gives it. End `name` in a number, and raise that with any change to the value's type.
 */
export function sharedBetweenCopies<T>(name: string, value: T): T {
  if (!(keyOf(name) in holder)) Reflect.defineProperty(holder, keyOf(name), { value });
  return findShared(name) ?? value;
}
