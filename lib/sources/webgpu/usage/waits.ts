/** A tick that a microtask asks for comes after all the microtasks. A page has no such thing. */
const afterMicrotasks = (globalThis as { process?: Partial<NodeJS.Process> }).process?.nextTick;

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
    if (isShort || this.isResuming || !afterMicrotasks) return;
    this.isResuming = true;
    afterMicrotasks(() => (this.isResuming = false));
  }
}
