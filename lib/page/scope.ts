// The global object of a document or a Worker.

import { beforeMethod } from '../util/wrap-method';

export const scope = globalThis as unknown as EventTarget & {
  navigator?: { gpu?: object };
  document?: EventTarget & { readyState: string };
};

/** Calls `listener` where the end may be near. A Worker is usually terminated once it has posted its result. */
export function watchEnds(listener: () => void): void {
  if (scope.document) return scope.addEventListener('beforeunload', listener);
  for (const name of ['postMessage', 'close']) beforeMethod(scope, name, listener);
}
