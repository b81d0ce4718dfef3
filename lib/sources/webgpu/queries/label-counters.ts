// Finds the numbers in a page's labels that count frames, so that the zones of all frames have one name. "blur 17" becomes
// "blur #", while "Mip 0" and "Mip 1", which come again in each frame, stay as they are.

import { BABYLON_COUNTERS } from '../../../libraries/babylon';

/** A number is a counter once it has risen through this many frames. A cube map may get one face in each of six. */
const RISING_FRAMES = 8;
const MAX_PATTERNS = 4096;
const MAX_EARLY_LABELS = 256;
const NUMBER = /\d+(?:\.\d+)?/g;

/** The values at one place of a pattern. */
class Place {
  isCounter = false;
  #frame = -1;
  /** The highest in the latest frame that had any, and in the one before. */
  #highest = -1;
  #highestBefore = -1;
  #risingFrames = 0;

  /** Returns true if this value shows it to be a counter. */
  add(value: number, frame: number): boolean {
    if (this.isCounter) return false;
    if (frame !== this.#frame) {
      this.#frame = frame;
      this.#highestBefore = this.#highest;
      this.#highest = value;
      this.#risingFrames++;
    }
    if (value <= this.#highestBefore) this.#risingFrames = 0;
    this.#highest = Math.max(this.#highest, value);
    return (this.isCounter = this.#risingFrames >= RISING_FRAMES);
  }
}

/** The labels that differ only in their numbers. */
interface Pattern {
  readonly places: Place[];
  /** The first names that were given out, each with its label. */
  readonly early: Map<string, string>;
}

function masked(label: string, places: Place[]): string {
  let index = 0;
  return label.replace(NUMBER, (number) => (places[index++].isCounter ? '#' : number));
}

export class LabelCounters {
  /** It rises with each frame. */
  frame = 0;
  readonly #patterns = new Map<string, Pattern>();

  /** `rename` is called for the names that were given out before their counter was known. */
  constructor(private readonly rename: (from: string, to: string) => void) {}

  nameOf(given: string): string {
    const label = given.replace(BABYLON_COUNTERS, '');
    const numbers = label.match(NUMBER);
    if (!numbers) return label;
    const key = label.replace(NUMBER, '0');
    let pattern = this.#patterns.get(key);
    if (!pattern) {
      // Labels with random ids have a pattern each, and must not keep later ones out.
      if (this.#patterns.size === MAX_PATTERNS) this.#forgetPlainPatterns();
      this.#patterns.set(key, (pattern = { places: numbers.map(() => new Place()), early: new Map() }));
    }
    const { places, early } = pattern;
    if (places.filter((place, i) => place.add(Number(numbers[i]), this.frame)).length > 0)
      early.forEach((each, name) => this.rename(name, masked(each, places)));
    const name = masked(label, places);
    if (early.size < MAX_EARLY_LABELS) early.set(name, label);
    return name;
  }

  #forgetPlainPatterns(): void {
    for (const [key, { places }] of this.#patterns)
      if (this.#patterns.size === MAX_PATTERNS || !places.some(({ isCounter }) => isCounter))
        this.#patterns.delete(key);
  }
}
