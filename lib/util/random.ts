/**
 * A linear congruential generator. Its seed is fixed unless one is given, so that one trace always gives the same answer, and it leaves
 * Math.random() to the traced program.
 */
export class Random {
  #seed: number;

  constructor(seed = 1) {
    this.#seed = seed;
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    this.#seed = (Math.imul(this.#seed, 1664525) + 1013904223) >>> 0;
    return this.#seed / 2 ** 32;
  }
}
