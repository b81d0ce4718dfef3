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

/** Calls `round`, which adds a sample to each of `all`, until there are enough. The time limit counts from `startMs`. */
export async function sampleEnough(
  all: readonly SampleSeries[],
  round: () => Promise<unknown>,
  { maxTimeMs, minSamples, targetNoise }: SamplingLimits,
  startMs: number,
  nowMs: () => number,
): Promise<void> {
  // Samples may agree by chance for a short while, so the noise is first checked after a quarter of the time limit.
  let nextCheckMs = nowMs() + maxTimeMs / 4;
  for (let rounds = 1; rounds <= MAX_SAMPLES; rounds++) {
    await round();
    const now = nowMs();
    if (rounds < minSamples) continue;
    if (now >= startMs + maxTimeMs) return;
    if (now < nextCheckMs) continue;
    // Every check is another chance to stop on a lucky result, so checks are rare.
    nextCheckMs = now + maxTimeMs / 4;
    if (all.every(({ gpuNs }) => gpuNs.length >= minSamples && isPreciseEnough(gpuNs, targetNoise))) return;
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
