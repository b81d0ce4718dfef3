// How a frame, or one run of a zone, differs from a typical one.

import { isGpuWork, kindNamed } from '../../model/kinds';
import { Random } from '../../util/random';
import type { Contents, Ingredient } from './contents';

/** The typical one is worked out from a random sample of this many. */
const SAMPLED = 101;

const MAX_EXTRAS = 3;
const MORE_WORK = 5;
/** A difference is left out if it is under this share of the whole time. */
const NOTABLE_SHARE = 0.02;

/** Something that took longer in one frame or zone than in a typical one. */
export interface Extra extends Pick<Ingredient, 'name' | 'kind'> {
  count: number;
  totalNs: number;
  typicalCount: number;
  typicalNs: number;
  /** These two are present if its largest dispatch was larger than is typical. */
  workgroups?: number;
  typicalWorkgroups?: number;
  /** Present if a limit on the overhead has left its time here an estimate. */
  estimated?: true;
}

/** Whether it is GPU work that was far larger, or ran far more often, than is typical. */
export function isMoreWork({
  kind,
  count,
  typicalCount,
  workgroups = 0,
  typicalWorkgroups = 1,
}: Extra): boolean {
  const isLarger = workgroups >= MORE_WORK * typicalWorkgroups;
  return isGpuWork(kindNamed(kind)) && (isLarger || count >= MORE_WORK * Math.max(1, typicalCount));
}

/** The median count and time of each ingredient, over all the frames or all the runs of a zone. */
export class Typical {
  readonly #sample: Contents[] = [];
  #count = 0;
  readonly #random = new Random();

  /** Whether the medians come from a sample of those, or of their work. */
  get estimated(): boolean {
    return this.#count > SAMPLED || this.#sample.some(({ hasGuesses }) => hasGuesses);
  }

  /** It calls `contents` only if the sample takes them. */
  add(contents: () => Contents | undefined): void {
    // Reservoir sampling.
    const draw = this.#random.fraction();
    const slot = ++this.#count > SAMPLED ? draw * this.#count : this.#count - 1;
    const taken = slot < SAMPLED && contents();
    if (taken) this.#sample[Math.min(Math.floor(slot), this.#sample.length)] = taken;
  }

  /** What added most to one that took `wholeNs`, largest first. Larger or more work is judged against `gpuNs` alone. */
  extrasOf(contents: Contents, wholeNs: number, gpuNs = wholeNs): Extra[] {
    const addedNs = ({ totalNs, typicalNs }: Extra): number => totalNs - typicalNs;
    // The estimate for a size that was never timed may be far too low.
    const isNotable = (extra: Extra): boolean =>
      addedNs(extra) >= NOTABLE_SHARE * wholeNs ||
      (isMoreWork(extra) && (extra.estimated === true || addedNs(extra) >= NOTABLE_SHARE * gpuNs));
    return contents
      .ingredients()
      .map((ingredient) => this.#extraOf(contents, ingredient))
      .filter(isNotable)
      .sort((a, b) => addedNs(b) - addedNs(a))
      .slice(0, MAX_EXTRAS);
  }

  #extraOf(contents: Contents, ingredient: Ingredient): Extra {
    const workgroups = contents.workgroupsOf(ingredient);
    const typicalWorkgroups = workgroups && this.#median((each) => each.workgroupsOf(ingredient));
    return {
      name: ingredient.name,
      kind: ingredient.kind,
      count: contents.countOf(ingredient),
      totalNs: contents.timeOf(ingredient),
      typicalCount: this.#median((each) => each.countOf(ingredient)),
      typicalNs: this.#median((each) => each.timeOf(ingredient)),
      ...(typicalWorkgroups > 0 && workgroups > typicalWorkgroups && { workgroups, typicalWorkgroups }),
      ...(contents.isEstimated(ingredient) && { estimated: true as const }),
    };
  }

  #median(valueOf: (contents: Contents) => number): number {
    return Float64Array.from(this.#sample, valueOf).sort()[(this.#sample.length - 1) >> 1];
  }
}
