// The global object of a document or a Worker.

import { wrapMethod } from '../util/wrap-method';

export const scope = globalThis as unknown as EventTarget & {
  navigator?: { gpu?: object };
  document?: EventTarget & { readyState: string };
};

/** Has `note` see the arguments before each call of a method. */
function before(holder: object | undefined, name: string, note: (args: unknown[]) => void): void {
  wrapMethod(
    holder,
    name,
    (original) =>
      function (...args) {
        note(args);
        return original.apply(this, args);
      },
  );
}

/** Calls `listener` where the end may be near. A Worker is usually terminated once it has posted its result. */
export function watchEnds(listener: () => void): void {
  if (scope.document) return scope.addEventListener('beforeunload', listener);
  for (const name of ['postMessage', 'close']) before(scope, name, listener);
}
