// How the hooks of Node and of pages notice a library, and say that they could not name its work.

/** Takes a sentence for the summary of the run. */
export type Note = (text: string) => void;

/** Takes the reason why a library's work gets no names. */
export type Fail = (cause: unknown) => void;

/** Makes a {@link Fail} that leaves one note, however often it is called. */
export function failure(what: string, note: Note): Fail {
  let noted = false;
  return (cause) => {
    if (noted) return;
    noted = true;
    note(`${what} are not named, because ${cause instanceof Error ? cause.message : String(cause)}.`);
  };
}

export function attempt(fail: Fail, hook: () => void): void {
  try {
    hook();
  } catch (error) {
    fail(error);
  }
}

/** Defines a hidden global that reads as `get()`. An assignment makes it an ordinary one, and calls `assigned`. */
export function watchGlobal(name: string, get: () => unknown, assigned: (value: unknown) => void): void {
  if (name in globalThis) return;
  Object.defineProperty(globalThis, name, {
    configurable: true,
    get,
    set(this: object, value: unknown) {
      Object.defineProperty(this, name, { value, configurable: true, enumerable: true, writable: true });
      assigned(value);
    },
  });
}

/** Calls `found` when this field is first assigned to `holder`, or to an object that inherits from it. */
export function watchField(
  holder: object,
  name: string,
  fail: Fail,
  found: (instance: object) => void,
): void {
  Reflect.defineProperty(holder, name, {
    configurable: true,
    set(this: object, value: unknown) {
      Reflect.deleteProperty(holder, name);
      Reflect.set(this, name, value);
      attempt(fail, () => found(this));
    },
  });
}

interface ThreeHooks {
  listenTo(tools: unknown, fail: Fail): void;
  developerTools(fail: Fail): EventTarget;
}

export const THREE_GLOBAL = '__THREE_DEVTOOLS__';

/**
 * three.js announces each renderer to the global of its developer tools, if there is one. Returns a function that says
 * whether the global is still watched: nothing tells of one that is defined anew, or assigned a second time.
 */
export function watchThree(three: () => ThreeHooks, fail: Fail): () => boolean {
  let tools: unknown;
  const adopt = (own: unknown): void => {
    if (own !== tools) attempt(fail, () => three().listenTo((tools = own), fail));
  };
  const ours = (): unknown => {
    attempt(fail, () => (tools ??= three().developerTools(fail)));
    return tools;
  };
  if (THREE_GLOBAL in globalThis) adopt(Reflect.get(globalThis, THREE_GLOBAL));
  else watchGlobal(THREE_GLOBAL, ours, adopt);
  return () =>
    Object.getOwnPropertyDescriptor(globalThis, THREE_GLOBAL)?.get === ours ||
    Reflect.get(globalThis, THREE_GLOBAL) === tools;
}
