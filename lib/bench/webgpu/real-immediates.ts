// Dawn polls its device through the global setImmediate(). With a test's fake one, none of its promises ever settle,
// and nor would a benchmark that waits for timestamps or for an error scope.

type Fake = typeof setImmediate & { clock?: { _setImmediate?: typeof setImmediate } };

let users = 0;
let fake: Fake | undefined;

/** Puts the real function back until `use` has finished. The fakes of vitest, jest and sinon keep it. */
export async function withRealImmediates<T>(use: () => Promise<T>): Promise<T> {
  const current: Fake = globalThis.setImmediate;
  if (current?.clock?._setImmediate) [fake, globalThis.setImmediate] = [current, current.clock._setImmediate];
  users++;
  try {
    return await use();
  } finally {
    if (--users === 0) {
      if (fake && globalThis.setImmediate === fake.clock?._setImmediate) globalThis.setImmediate = fake;
      fake = undefined;
    }
  }
}
