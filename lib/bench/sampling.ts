// When to stop warming up, and when to stop sampling.

import { estimateMedian, margin, median } from '../stats/estimate';
import type { SampleSeries } from './sample-series';

/** Bounds the memory of a measurement, and the size of its file. */
const MAX_SAMPLES = 100_000;

/**
 * Decides when warm-up is over: when a block of iterations is no faster than the block before it, or the time budget
 * is spent.
 */
export class WarmUp {
  #block: number[] = [];
  #blockEndMs: number;
  #lastNs = Infinity;

  constructor(
    private readonly startMs: number,
    private readonly budgetMs: number,
  ) {
    this.#blockEndMs = startMs + this.#blockMs;
  }

  /** Call this after each round, with the round's GPU time. */
  isOver(gpuNs: number, nowMs: number): boolean {
    if (nowMs >= this.startMs + this.budgetMs) return true;
    if (this.#block.push(gpuNs) < 3 || nowMs < this.#blockEndMs) return false;
    const [lastNs, medianNs] = [this.#lastNs, median(this.#block)];
    this.#lastNs = medianNs;
    this.#block = [];
    this.#blockEndMs = nowMs + this.#blockMs;
    return medianNs >= 0.995 * lastNs;
  }

  get #blockMs(): number {
    return this.budgetMs / 8;
  }
}

export interface SamplingLimits {
  maxTimeMs: number;
  minSamples: number;
  targetNoise: number;
}

/** Decides when there are enough samples. */
export class StopRule {
  #rounds = 0;
  #nextCheckMs: number;

  /** `startMs` is when the time limit started to count, and `nowMs` is when sampling starts. */
  constructor(
    private readonly limits: SamplingLimits,
    private readonly startMs: number,
    nowMs: number,
  ) {
    // Samples may agree by chance for a short while, so the noise is first checked after a quarter of the time limit.
    this.#nextCheckMs = nowMs + limits.maxTimeMs / 4;
  }

  isDone(all: readonly SampleSeries[], nowMs: number): boolean {
    const { maxTimeMs, minSamples, targetNoise } = this.limits;
    if (++this.#rounds < minSamples) return false;
    if (nowMs >= this.startMs + maxTimeMs || this.#rounds >= MAX_SAMPLES) return true;
    if (nowMs < this.#nextCheckMs) return false;
    // Every check is another chance to stop on a lucky result, so checks are rare.
    this.#nextCheckMs = nowMs + maxTimeMs / 4;
    return all.every(({ gpuNs }) => gpuNs.length >= minSamples && isPreciseEnough(gpuNs, targetNoise));
  }
}

/**
 * Whether the median is known to within `targetNoise`, or to within the timer's resolution, which more samples cannot
 * improve.
 */
function isPreciseEnough(samples: number[], targetNoise: number): boolean {
  const estimate = estimateMedian(samples);
  return margin(estimate) <= Math.max(targetNoise, estimate.timerError);
}
