// When to stop warming up, and when to stop sampling.

import { estimateMedian, margin, median } from './estimate';
import type { Series } from './series';

/** Bounds the memory of a measurement, and the size of its file. */
const MAX_SAMPLES = 100_000;

/**
 * Decides when warm-up is over: when a block of iterations is no faster than the block before it, or the time budget
 * is spent.
 */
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

  /** Call this after each round, with the round's GPU time. */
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

/** Decides when there are enough samples. */
export class Stopping {
  #rounds = 0;
  #nextLookMs: number;

  /** `startMs` is when the time limit started to count, and `nowMs` is when sampling starts. */
  constructor(
    private readonly goal: Goal,
    private readonly startMs: number,
    nowMs: number,
  ) {
    // Samples may agree by chance for a short while, so the noise is first checked after a quarter of the time limit.
    this.#nextLookMs = nowMs + goal.maxTimeMs / 4;
  }

  isDone(all: readonly Series[], nowMs: number): boolean {
    const { maxTimeMs, minSamples, targetNoise } = this.goal;
    if (++this.#rounds < minSamples) return false;
    if (nowMs >= this.startMs + maxTimeMs || this.#rounds >= MAX_SAMPLES) return true;
    if (nowMs < this.#nextLookMs) return false;
    // Every check is another chance to stop on a lucky result, so checks are rare.
    this.#nextLookMs = nowMs + maxTimeMs / 4;
    return all.every(({ gpuNs }) => gpuNs.length >= minSamples && isSettled(gpuNs, targetNoise));
  }
}

/**
 * Whether the median is known to within `targetNoise`, or to within the timer's resolution, which more samples cannot
 * improve.
 */
function isSettled(samples: number[], targetNoise: number): boolean {
  const estimate = estimateMedian(samples);
  return margin(estimate) <= Math.max(targetNoise, estimate.grain);
}
