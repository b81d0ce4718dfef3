// When to stop warming up, and when to stop sampling.

import { estimateMedian, margin, median } from './estimate';
import type { Series } from './series';

/** Bounds the memory of a measurement, and the size of its file. */
const MAX_SAMPLES = 100_000;

/** Warm-up is over when a stretch of iterations is no faster than the one before it, or its time is up. */
export class WarmUp {
  #stretch: number[] = [];
  #stretchEndMs: number;
  #lastNs = Infinity;

  constructor(
    private readonly startMs: number,
    private readonly budgetMs: number,
  ) {
    this.#stretchEndMs = startMs + this.#stretchMs;
  }

  /** Takes the GPU time of one more round. */
  isOver(gpuNs: number, nowMs: number): boolean {
    if (nowMs >= this.startMs + this.budgetMs) return true;
    if (this.#stretch.push(gpuNs) < 3 || nowMs < this.#stretchEndMs) return false;
    const [lastNs, medianNs] = [this.#lastNs, median(this.#stretch)];
    this.#lastNs = medianNs;
    this.#stretch = [];
    this.#stretchEndMs = nowMs + this.#stretchMs;
    return medianNs >= 0.995 * lastNs;
  }

  get #stretchMs(): number {
    return this.budgetMs / 8;
  }
}

export interface Goal {
  maxTimeMs: number;
  minSamples: number;
  targetNoise: number;
}

export class Stopping {
  #rounds = 0;
  #nextLookMs: number;

  /** `startMs` is when the time limit began to run, and `nowMs` when sampling does. */
  constructor(
    private readonly goal: Goal,
    private readonly startMs: number,
    nowMs: number,
  ) {
    // A moment's calm proves nothing, so the first look waits for a good part of the time.
    this.#nextLookMs = nowMs + goal.maxTimeMs / 4;
  }

  isDone(all: readonly Series[], nowMs: number): boolean {
    const { maxTimeMs, minSamples, targetNoise } = this.goal;
    if (++this.#rounds < minSamples) return false;
    if (nowMs >= this.startMs + maxTimeMs || this.#rounds >= MAX_SAMPLES) return true;
    if (nowMs < this.#nextLookMs) return false;
    // Each look is another chance to stop on luck, so there are few.
    this.#nextLookMs = nowMs + maxTimeMs / 4;
    return all.every(({ gpuNs }) => gpuNs.length >= minSamples && isSettled(gpuNs, targetNoise));
  }
}

/** More samples do not make the timer's steps finer. */
function isSettled(samples: number[], targetNoise: number): boolean {
  const estimate = estimateMedian(samples);
  return margin(estimate) <= Math.max(targetNoise, estimate.grain);
}
