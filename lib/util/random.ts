/**
 * A linear congruential generator. Its seed is fixed, so that one trace always gives the same answer, and it leaves
 * Math.random() to the traced program.
 */
export class Random {
  #seed = 1;

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    this.#seed = (Math.imul(this.#seed, 1664525) + 1013904223) >>> 0;
    return this.#seed / 2 ** 32;
  }
}
