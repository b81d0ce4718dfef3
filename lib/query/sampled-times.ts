import { Random } from '../util/random';
import { RowFlags } from '../model/columns';
import type { Addend } from './totals';

/** Past this many, each zone is kept with half the chance. */
const MAX_KEPT = 4096;

/**
 * Picks, from the zones that a limit on the overhead had timed, some that are typical of all. A zone that had a high
 * chance of being timed gets a low one of being picked.
 */
export class SampledTimes {
  /** Each is kept while its `draw`, a random fraction over its weight, is below the bound. */
  #kept: { ns: number; draw: number }[] = [];
  #bound = Infinity;
  readonly #random = new Random();

  /** The zone must have a weight. */
  add({ flags, weight }: Addend, ns: number): void {
    if (flags & RowFlags.Rare) return;
    const share = 1 / weight;
    const draw = this.#random.fraction() * share;
    this.#bound = Math.min(this.#bound, share);
    if (draw >= this.#bound || this.#kept.push({ ns, draw }) < MAX_KEPT) return;
    this.#kept = this.#kept.filter(({ draw }) => draw < this.#bound);
    if (this.#kept.length > 0.75 * MAX_KEPT) this.#bound /= 2;
  }

  /** In the order in which they ran. There are none if none of their command buffers was chosen. */
  typicalNs(): number[] {
    return this.#kept.filter(({ draw }) => draw < this.#bound).map(({ ns }) => ns);
  }
}
