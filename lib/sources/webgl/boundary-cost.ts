// A query's boundary can end the driver's render pass, so a draw that is timed apart takes longer than it does among the
// others. On a GPU that may be a hundred times a small draw's own time. This takes it off again, by comparing the parts
// of a pass with the same pass when it was last timed whole.

import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';

const KEPT_TIMES = 3;
const MAX_PASSES = 4096;
/** Before a pass has been timed whole, a boundary is assumed to cost what its shortest part takes, up to this. */
const ASSUMED_NS = 20_000;
/** A boundary costs little more than a typical part takes. Any further excess is work that the whole pass lacked. */
const MOST_OF_MEDIAN = 1.5;
/** A part keeps this share of its even part of the whole, because no draw is free. */
const LEAST_SHARE = 0.01;
const BISECTIONS = 24;

const lowerMedian = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

/** What must be taken off each part for all to add up to `targetNs`. */
function excessOfEach(partsNs: readonly number[], targetNs: number): number {
  let [low, high] = [0, MOST_OF_MEDIAN * lowerMedian(partsNs)];
  for (let i = 0; i < BISECTIONS; i++) {
    const middle = (low + high) / 2;
    if (sum(partsNs.map((ns) => Math.max(0, ns - middle))) > targetNs) low = middle;
    else high = middle;
  }
  return low;
}

export class BoundaryCost {
  /** The latest times of each whole pass. */
  readonly #wholes = new LazyMap((_: string): number[] => []);

  learn(pass: string, wholeNs: number): void {
    if (this.#wholes.size === MAX_PASSES) this.#wholes.clear();
    const timesNs = this.#wholes.of(pass);
    if (timesNs.push(wholeNs) > KEPT_TIMES) timesNs.shift();
  }

  /** Takes the time of each query in a pass, and estimates what each would have taken in one piece. */
  netTimesNs(pass: string, partsNs: readonly number[]): number[] {
    const [known, allNs] = [this.#wholes.get(pass), sum(partsNs)];
    const wholeNs = known ? lowerMedian(known) : allNs;
    // Frames differ by chance, and with few parts that would pass for a large cost of each.
    const boundaryNs = known
      ? excessOfEach(partsNs, wholeNs * (1 + 2 / partsNs.length))
      : Math.min(ASSUMED_NS, ...partsNs);
    const least = LEAST_SHARE * Math.min(1, wholeNs / (allNs || 1));
    return partsNs.map((ns) => Math.ceil(Math.max(ns - boundaryNs, least * ns)));
  }
}
