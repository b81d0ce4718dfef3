import { Random } from '../../../util/random';
import type { MarkerNumbers } from './markers';

/** Reading the clock takes nearly as long as a step, so only a random one in this many is timed. */
const PERIOD = 64;
/** Time beyond this is a rare event, such as a garbage collection or reading a source map, and is not multiplied. */
const LONGEST_USUAL_NS = 200_000;

/** The program's tests may replace it by a fake one. */
const nowMs = performance.now.bind(performance);

/** Estimates the time that the wrappers of WebGPU take for their own steps, so that the cost of tracing includes it. */
export class StepTimer {
  #countdown = PERIOD;
  readonly #random = new Random();

  constructor(private readonly addon: Pick<MarkerNumbers, 'addTracingTime'>) {}

  /** Returns what to pass to stop(). */
  start(): number {
    if (--this.#countdown > 0) return 0;
    this.#countdown = 1 + (Math.floor(this.#random.fraction() * 2 ** 16) % (2 * PERIOD - 1));
    // The second reading is pushed on by the time that a reading takes.
    const firstMs = nowMs();
    return 2 * nowMs() - firstMs;
  }

  stop(startMs: number): void {
    if (startMs === 0) return;
    const ns = Math.max(0, (nowMs() - startMs) * 1e6);
    this.addon.addTracingTime(ns + (PERIOD - 1) * Math.min(ns, LONGEST_USUAL_NS));
  }
}
