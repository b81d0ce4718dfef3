import { Random } from '../util/random';

/** A longer series keeps between half this many and this many values. */
const MAX_VALUES = 4096;

/** Keeps a random subset of a long series, in its order. Every nth value could be the same step of a loop each time. */
export class Subsample {
  values: number[] = [];
  #chance = 1;
  readonly #random = new Random();

  add(value: number): void {
    if (this.#random.fraction() >= this.#chance || this.values.push(value) < MAX_VALUES) return;
    this.values = this.values.filter(() => this.#random.fraction() < 0.5);
    this.#chance /= 2;
  }
}
