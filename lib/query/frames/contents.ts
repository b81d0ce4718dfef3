// What a frame held, and how that differs from a typical frame.

import { LazyMap } from '../../util/lazy-map';
import { Random } from '../../util/random';
import { sum } from '../../util/sum';

/** The typical frame is worked out from a random sample of this many frames. */
const SAMPLED_FRAMES = 101;

const MAX_EXTRAS = 3;
/** A difference is left out if it is under this share of the frame's time. */
const NOTABLE_SHARE = 0.02;

/** One name of GPU work or of a host span. Equal ones are the same object. */
export interface Ingredient {
  readonly name: string;
  /** The kind of the zones, "hostSpan", or "samples" for the spans of a profiler, whose times are estimates. */
  readonly kind: string;
  /** It is a zone around GPU work, such as a submission or a label. */
  readonly isScope: boolean;
}

interface Usage {
  count: number;
  sumNs: number;
  /** The estimated time of the runs that a limit on the overhead left untimed. */
  guessNs: number;
  startNs: number;
  endNs: number;
}

export class FrameContents {
  hasGuesses = false;
  readonly #usages = new LazyMap<Ingredient, Usage>(() => ({
    count: 0,
    sumNs: 0,
    guessNs: 0,
    startNs: Infinity,
    endNs: -Infinity,
  }));

  get size(): number {
    return this.#usages.size;
  }

  /** Adds `ns` of the time from `startNs` to `endNs`. */
  add(ingredient: Ingredient, startNs: number, endNs: number, ns: number, count = 1): void {
    const usage = this.#usages.of(ingredient);
    usage.count += count;
    usage.sumNs += ns;
    usage.startNs = Math.min(usage.startNs, startNs);
    usage.endNs = Math.max(usage.endNs, endNs);
  }

  addGuess(ingredient: Ingredient, ns: number): void {
    this.#usages.of(ingredient).guessNs += ns;
  }

  /**
   * Call this once it is whole. The time of untimed work has been measured as that of the scopes around it, so this moves
   * it from there. It also takes `tracingNs` off the scopes.
   */
  settle(tracingNs: number): void {
    const usages = [...this.#usages.values()];
    const scopes = this.ingredients().flatMap((each) => (each.isScope ? this.#usages.of(each) : []));
    const scopesNs = sum(scopes.map(({ sumNs }) => sumNs));
    const guessedNs = sum(usages.map(({ guessNs }) => guessNs));
    const leftShare = Math.max(0, 1 - (guessedNs + tracingNs) / (scopesNs || 1));
    for (const scope of scopes) scope.sumNs *= leftShare;
    if (guessedNs > scopesNs) for (const usage of usages) usage.guessNs *= scopesNs / guessedNs;
    this.hasGuesses = guessedNs > 0;
  }

  ingredients(): Ingredient[] {
    return [...this.#usages.keys()];
  }

  countOf(ingredient: Ingredient): number {
    return this.#usages.get(ingredient)?.count ?? 0;
  }

  isEstimated(ingredient: Ingredient): boolean {
    return ingredient.isScope ? this.hasGuesses : this.#usages.of(ingredient).guessNs > 0;
  }

  /** Capped at the time from the first start to the last end, because threads and queues run side by side. */
  timeOf(ingredient: Ingredient): number {
    const usage = this.#usages.get(ingredient);
    if (!usage) return 0;
    return Math.round(Math.min(usage.sumNs, Math.max(0, usage.endNs - usage.startNs)) + usage.guessNs);
  }
}

/** Something that took longer in one frame than in a typical one. */
export interface Extra extends Pick<Ingredient, 'name' | 'kind'> {
  count: number;
  totalNs: number;
  typicalCount: number;
  typicalNs: number;
  /** Present if a limit on the overhead has left its time in this frame an estimate. */
  estimated?: true;
}

/** The median count and time of each ingredient, over all frames. */
export class TypicalFrame {
  readonly #sample: FrameContents[] = [];
  #frames = 0;
  readonly #random = new Random();

  /** Whether the medians come from a sample of the frames, or of their work. */
  get estimated(): boolean {
    return this.#frames > SAMPLED_FRAMES || this.#sample.some(({ hasGuesses }) => hasGuesses);
  }

  add(contents: FrameContents): void {
    // Reservoir sampling.
    const draw = this.#random.fraction();
    const slot = ++this.#frames > SAMPLED_FRAMES ? draw * this.#frames : this.#frames - 1;
    if (slot < SAMPLED_FRAMES) this.#sample[Math.floor(slot)] = contents;
  }

  /** What added most to a frame that took `frameNs`, largest first. */
  extrasOf(contents: FrameContents, frameNs: number): Extra[] {
    const addedNs = ({ totalNs, typicalNs }: Extra): number => totalNs - typicalNs;
    return contents
      .ingredients()
      .map((ingredient) => ({
        name: ingredient.name,
        kind: ingredient.kind,
        count: contents.countOf(ingredient),
        totalNs: contents.timeOf(ingredient),
        typicalCount: this.#median((frame) => frame.countOf(ingredient)),
        typicalNs: this.#median((frame) => frame.timeOf(ingredient)),
        ...(contents.isEstimated(ingredient) && { estimated: true as const }),
      }))
      .filter((extra) => addedNs(extra) >= NOTABLE_SHARE * frameNs)
      .sort((a, b) => addedNs(b) - addedNs(a))
      .slice(0, MAX_EXTRAS);
  }

  #median(valueOf: (frame: FrameContents) => number): number {
    return Float64Array.from(this.#sample, valueOf).sort()[(this.#sample.length - 1) >> 1];
  }
}
