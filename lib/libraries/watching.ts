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
