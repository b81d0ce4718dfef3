/** A function whose caller is to be found on the stack. */
export type Callee = (...args: never[]) => unknown;

const keepSites: typeof Error.prepareStackTrace = (_, sites) => sites;

/**
 * Captures up to `depth` frames from the caller of `callee` outwards. There are none in engines without V8's API for
 * stacks, or while V8 is formatting another stack.
 */
export function captureStack(callee: Callee, depth: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  // Unlike an assignment, Reflect.set does not throw under --frozen-intrinsics.
  Reflect.set(Error, 'prepareStackTrace', keepSites);
  Reflect.set(Error, 'stackTraceLimit', depth);
  try {
    const holder: { stack?: unknown } = {};
    // Older versions of Firefox and Safari lack it.
    Error.captureStackTrace?.(holder, callee);
    return Array.isArray(holder.stack) ? (holder.stack as NodeJS.CallSite[]) : [];
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

/** The name of a frame's script. Code that was evaluated has one only from its sourceURL comment. */
export function scriptOf(site: NodeJS.CallSite): string | undefined {
  const name = site.getFileName() || site.getScriptNameOrSourceURL?.();
  // A built-in function such as forEach() has no script. Bun makes up a name for it.
  return !name || name === '[unknown]' || name === 'native' ? undefined : name;
}
