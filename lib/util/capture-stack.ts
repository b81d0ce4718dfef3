/** A function whose caller is to be found on the stack. */
export type Callee = (...args: never[]) => unknown;

/** Captures up to `depth` frames from the caller of `callee` outwards, and returns what `format` makes of them. */
export function captureStack(callee: Callee, depth: number, format: typeof Error.prepareStackTrace): unknown {
  const { prepareStackTrace, stackTraceLimit } = Error;
  // Unlike an assignment, Reflect.set does not throw under --frozen-intrinsics.
  Reflect.set(Error, 'prepareStackTrace', format);
  Reflect.set(Error, 'stackTraceLimit', depth);
  try {
    const holder: { stack?: unknown } = {};
    // Older versions of Firefox and Safari lack it.
    Error.captureStackTrace?.(holder, callee);
    return holder.stack;
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}
