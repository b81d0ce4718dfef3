import type { HostSpan } from '../../model/catalog';
import { withoutNumbers } from '../../model/uses';
import { Sites } from '../../query/sites';
import { Tally } from '../../stats/tally';
import type { Advice } from './types';

/** The labels and the lines of some calls that a rule objects to. */
export class Culprits {
  readonly #labels = new Tally<string | undefined>();
  readonly #sites = new Sites();

  add(span: HostSpan, weight = 1): void {
    this.#labels.add(span.use?.label?.text, weight);
    this.#sites.add(span, weight);
  }

  /** The commonest line, and the label if most have the same. Labels that differ only in their numbers are the same. */
  describe(): Pick<Advice, 'label' | 'file' | 'line' | 'column' | 'library'> {
    const patterns = new Tally<string | undefined>();
    for (const [label, weight] of this.#labels.ranked()) patterns.add(label && withoutNumbers(label), weight);
    const mostOf = (labels: Tally<string | undefined>): string | undefined =>
      labels.ranked().find(([, weight]) => weight > 0.75 * labels.total)?.[0];
    const label = mostOf(this.#labels) ?? mostOf(patterns);
    return { ...(label && { label }), ...this.#sites.commonest() };
  }
}
