// How a tracer keeps out of the way of the process's end. lifetime.web.ts takes this file's place in a page.

/** Like setInterval, but it never keeps the process alive. */
export function backgroundInterval(action: () => void, ms: number): NodeJS.Timeout {
  return setInterval(action, ms).unref();
}

/** Returns a function that removes the listener. */
export function onExit(listener: () => void): () => void {
  process.on('exit', listener);
  return () => void process.off('exit', listener);
}
