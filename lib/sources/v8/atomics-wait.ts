// A sample has no frame for Atomics.wait(), so a thread that sleeps in it would seem to run its caller. A wrapper gives
// it one.

import type { Runtime } from 'node:inspector';
import { toPath } from '../../util/source-maps/files';

export function wrapAtomicsWait(): void {
  const original = Atomics.wait as (...args: unknown[]) => unknown;
  Reflect.set(
    Atomics,
    'wait',
    function wait(array: unknown, index: unknown, value: unknown, timeout: unknown) {
      return original(array, index, value, timeout);
    },
  );
}

export function isAtomicsWait({ functionName, url }: Runtime.CallFrame): boolean {
  return functionName === 'wait' && toPath(url) === __filename;
}
