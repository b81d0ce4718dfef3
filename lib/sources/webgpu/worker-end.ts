// Dawn aborts the process if a Worker is stopped in the middle of one of its calls, and tracing makes those calls longer
// and more. So a Worker that is about to be stopped first finishes the JavaScript that it is running, and then waits.

import { realNowMs, sleepSync } from '../../util/real-clock';

/** A Worker that never yields is stopped after this long, wherever it is. */
const MAX_DELAY_MS = 50;

let askedMs: number | undefined;
let isWaiting = false;

/** Call it until it returns true. The thread then waits up to `holdMs` to be stopped, and otherwise goes on. */
export function isReadyToEnd(holdMs: number): boolean {
  if (askedMs === undefined) {
    askedMs = realNowMs();
    // A microtask has none of the program's frames below it.
    void Promise.resolve().then(() => {
      isWaiting = true;
      sleepSync(holdMs);
      [askedMs, isWaiting] = [undefined, false];
    });
  }
  return isWaiting || realNowMs() - askedMs > MAX_DELAY_MS;
}
