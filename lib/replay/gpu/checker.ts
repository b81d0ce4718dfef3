// Checks a kernel's outputs against those of the original, on one set of inputs.

import { type Agreement, type Tolerance, worstOf } from '../../analysis/agreement';
import { isEqual } from '../../capture/format';
import { Expected } from './expected';
import type { Use } from './other-inputs';

/** If a result differs, the original runs this many more times, to show whether it differs from itself. */
const FURTHER_RUNS = 4;

/** The words of some resources, by their indices. */
export type Data = ReadonlyMap<number, Uint32Array>;

export class Checker {
  readonly #expected = new Map<number, Expected>();
  #knowsVariation = false;

  /** `outputs` are what one call of `runOriginal` gave. */
  constructor(
    readonly inputs: Data,
    readonly outputs: Data,
    private readonly uses: readonly Use[],
    private readonly runOriginal: () => Promise<Data>,
  ) {}

  /** Whether the original leaves this output as it finds it. */
  leaves(resource: number): boolean {
    return isEqual(this.outputs.get(resource)!, this.inputs.get(resource)!);
  }

  /** A resource that `results` lacks counts as unchanged. */
  async check(results: Data, tolerance: Tolerance): Promise<Agreement> {
    const compare = (): Agreement =>
      worstOf(
        [...new Set([...results.keys(), ...this.outputs.keys()])].map((resource) => {
          const exactly = this.uses[resource].isWritten ? tolerance : { f32: 0, f16: 0 };
          const agreement = this.#expectedOf(resource).compare(
            results.get(resource) ?? this.inputs.get(resource)!,
            exactly,
          );
          return agreement.level === 'differs' ? { ...agreement, resource } : agreement;
        }),
      );
    const first = compare();
    if (first.level !== 'differs' || this.#knowsVariation) return first;
    this.#knowsVariation = true;
    for (let run = 0; run < FURTHER_RUNS; run++)
      for (const [resource, words] of await this.runOriginal()) this.#expectedOf(resource).learn(words);
    return compare();
  }

  #expectedOf(resource: number): Expected {
    const before = this.inputs.get(resource)!;
    if (!this.#expected.has(resource))
      this.#expected.set(
        resource,
        new Expected(before, this.outputs.get(resource) ?? before, this.uses[resource].contents),
      );
    return this.#expected.get(resource)!;
  }
}
