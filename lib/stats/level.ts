import { Thinned } from './thinned';

/** A range is cut into this many parts. Growth is steady if each lies above the last. */
export const GROWTH_PARTS = 6;

interface Sample {
  at: number;
  value: number;
}

/** An amount that keeps its value until the next sample, such as the memory in use. */
export class Level {
  readonly #samples: Thinned<Sample>;

  /** With more samples than `maxSamples`, of each two only the lower is kept. */
  constructor(maxSamples: number) {
    this.#samples = new Thinned(maxSamples, (a, b) => (b.value < a.value ? b : a));
  }

  add(at: number, value: number): void {
    this.#samples.add({ at, value });
  }

  /** The least values in the first and the last part of a range, if it grew steadily. What comes and goes does not count. */
  steadyGrowth(from: number, to: number): [first: number, last: number] | undefined {
    const part = (to - from) / GROWTH_PARTS;
    if (!(part > 0)) return undefined;
    const lows = Array.from({ length: GROWTH_PARTS }, (_, i) =>
      this.#lowest(from + i * part, from + (i + 1) * part),
    );
    return lows.every((low, i) => i === 0 || low > lows[i - 1]) ? [lows[0], lows.at(-1)!] : undefined;
  }

  #lowest(from: number, to: number): number {
    const { items } = this.#samples;
    const atStart = items.findLast(({ at }) => at <= from);
    const inside = items.filter(({ at }) => at > from && at < to);
    return Math.min(atStart?.value ?? Infinity, ...inside.map(({ value }) => value));
  }
}
