import type { Realm } from './realm';
import type { Target } from './target';

/** `run --cpu`, for one target. */
export class PageSampler {
  /** It is made before the target runs. `realms` gives those of the target's that have a device. */
  constructor(
    readonly target: Target,
    readonly realms: () => Realm[],
  ) {}

  /** Writes the last samples. */
  async finish(): Promise<void> {}
}
