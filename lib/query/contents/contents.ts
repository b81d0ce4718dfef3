// What a frame, or one run of a zone, held.

import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';

/** One name of GPU work or of a host span. Equal ones are the same object. */
export interface Ingredient {
  readonly name: string;
  /** The kind of the zones, "hostSpan", or "samples" for the spans of a profiler, whose times are estimates. */
  readonly kind: string;
  /** It is a zone around GPU work, such as a submission or a label. */
  readonly isScope: boolean;
}

class Usage {
  /** False if it is only left over from before clear(). */
  isUsed = false;
  count = 0;
  sumNs = 0;
  /** How many runs a limit on the overhead left untimed, and their estimated time. */
  guesses = 0;
  guessNs = 0;
  startNs = Infinity;
  endNs = -Infinity;
  /** Those of its largest dispatch. */
  workgroups = 0;

  clear(): void {
    this.isUsed = false;
    this.count = this.sumNs = this.guesses = this.guessNs = this.workgroups = 0;
    this.startNs = Infinity;
    this.endNs = -Infinity;
  }
}

const newUsage = (): Usage => new Usage();

export class Contents {
  isSettled = false;
  hasGuesses = false;
  /** What the timestamps of its timed work took. That is in no ingredient. */
  timestampsNs = 0;
  readonly #usages = new LazyMap<Ingredient, Usage>(newUsage);

  get size(): number {
    return this.#usages.size;
  }

  /** Adds `ns` of the time from `startNs` to `endNs`. */
  add(ingredient: Ingredient, startNs: number, endNs: number, ns: number, count = 1, workgroups = 0): void {
    const usage = this.#usages.of(ingredient);
    usage.isUsed = true;
    usage.count += count;
    usage.sumNs += ns;
    usage.startNs = Math.min(usage.startNs, startNs);
    usage.endNs = Math.max(usage.endNs, endNs);
    usage.workgroups = Math.max(usage.workgroups, workgroups);
  }

  addGuess(ingredient: Ingredient, ns: number, count = 1): void {
    const usage = this.#usages.of(ingredient);
    usage.isUsed = true;
    usage.guessNs += ns;
    usage.guesses += count;
  }

  /** Adds those of a zone inside it, which must not have been settled. */
  addAll(inner: Contents): void {
    this.timestampsNs += inner.timestampsNs;
    for (const [ingredient, usage] of inner.#usages) {
      if (!usage.isUsed) continue;
      const { startNs, endNs, sumNs, count, workgroups, guessNs, guesses } = usage;
      this.add(ingredient, startNs, endNs, sumNs, count, workgroups);
      this.addGuess(ingredient, guessNs, guesses);
    }
  }

  /**
   * Call this once it is whole. The time of untimed work has been measured as that of the scopes around it, so this moves
   * it from there. `tracingNs` is all that tracing added to its submissions, and the rest of that comes off the scopes too.
   */
  settle(tracingNs: number): void {
    const usages = [...this.#usages.values()];
    const scopes = this.ingredients().flatMap((each) => (each.isScope ? this.#usages.of(each) : []));
    const scopesNs = sum(scopes.map(({ sumNs }) => sumNs));
    const addedNs = Math.max(0, tracingNs - this.timestampsNs);
    const guessed = usages.filter(({ guesses }) => guesses > 0);
    // If only one name is untimed, that time can be no other's.
    if (guessed.length === 1 && scopesNs > addedNs) guessed[0].guessNs = scopesNs - addedNs;
    const guessedNs = sum(usages.map(({ guessNs }) => guessNs));
    const leftShare = Math.max(0, 1 - (guessedNs + addedNs) / (scopesNs || 1));
    for (const scope of scopes) scope.sumNs *= leftShare;
    if (guessedNs > scopesNs) for (const usage of usages) usage.guessNs *= scopesNs / guessedNs;
    this.hasGuesses = guessedNs > 0;
    this.isSettled = true;
  }

  /** Empties one that has not been settled. It keeps its memory, because the next run of a zone mostly holds the same. */
  clear(): void {
    this.timestampsNs = 0;
    for (const [ingredient, usage] of this.#usages) {
      if (usage.isUsed) usage.clear();
      else this.#usages.delete(ingredient);
    }
  }

  ingredients(): Ingredient[] {
    return [...this.#usages].flatMap(([ingredient, { isUsed }]) => (isUsed ? ingredient : []));
  }

  countOf(ingredient: Ingredient): number {
    return this.#usages.get(ingredient)?.count ?? 0;
  }

  workgroupsOf(ingredient: Ingredient): number {
    return this.#usages.get(ingredient)?.workgroups ?? 0;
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
