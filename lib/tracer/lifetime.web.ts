export function backgroundInterval(action: () => void, ms: number): NodeJS.Timeout {
  return setInterval(action, ms);
}

/** A page has no file to finish when it ends. */
export const onExit = (): (() => void) => () => {};
