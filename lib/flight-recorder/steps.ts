// Long work that can run between the turns of an event loop, or at once when the process exits.

import { realNowMs } from '../util/real-clock';

/** It yields wherever it may pause. */
export type Steps<Result> = Generator<void, Result>;

/** The thread is held for this long, and then for one more step. */
const SLICE_MS = 1;

export interface Pacer {
  nextTurn(): Promise<void>;
  /** Is told for how long each slice has held the thread. */
  addTracingTime(ns: number): void;
}

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

export async function runInSlices<Result>(steps: Steps<Result>, pacer: Pacer): Promise<Result> {
  for (;;) {
    await pacer.nextTurn();
    const startMs = realNowMs();
    let step = steps.next();
    while (!step.done && realNowMs() - startMs < SLICE_MS) step = steps.next();
    pacer.addTracingTime(Math.round(1e6 * (realNowMs() - startMs)));
    if (step.done) return step.value;
  }
}
