/** Code that goes on from a wait gets to its next submit within this many promises, unless it waits for something else. */
const MICROTASKS = 48;

/** A page cannot see its microtasks end, and any task that it asked for might come after an animation frame. */
function afterMostMicrotasks(action: () => void, left = MICROTASKS): void {
  void Promise.resolve().then(() => (left > 0 ? afterMostMicrotasks(action, left - 1) : action()));
}

/** A tick that a microtask asks for comes after all the microtasks. */
const afterMicrotasks =
  (globalThis as { process?: Partial<NodeJS.Process> }).process?.nextTick ?? afterMostMicrotasks;

/** Where waits follow each other faster than this, times alone show that each held up the next submit. */
const SHORT_TURN_MS = 0.5;

/** How a thread's waits for the GPU and its submits follow each other. */
export class Waits {
  submits = 0;
  /** The code that runs now goes on from a wait, with no turn of the event loop since. */
  isResuming = false;
  #settledMs = -Infinity;

  noteSettled(nowMs: number): void {
    const isShort = nowMs - this.#settledMs < SHORT_TURN_MS;
    this.#settledMs = nowMs;
    if (isShort || this.isResuming) return;
    this.isResuming = true;
    afterMicrotasks(() => (this.isResuming = false));
  }
}
