// Many draws of one geometry and material in a pass, which one call with instances could replace.

import { Action } from '../../../format/records';
import type { HostSpan } from '../../../model/catalog';
import { withoutNumbers } from '../../../model/uses';
import { LazyMap } from '../../../util/lazy-map';
import { formatCount, shortName } from '../../../util/text';
import { Culprits } from '../culprits';
import type { Advice, Rule } from '../types';

/** In all passes together. */
const MIN_DRAWS = 1000;
const MAX_NAMES = 4096;

class Repeated {
  passes = 0;
  draws = 0;
  hostNs = 0;
  readonly culprits = new Culprits();
}

export class RepeatedDraws implements Rule {
  readonly #byName = new LazyMap((_: string) => new Repeated());

  addSpan(span: HostSpan): void {
    if (span.use?.action !== Action.Repeat) return;
    const { label, draws, hostNs, weight } = span.use;
    const name = withoutNumbers(label?.text ?? '');
    if (this.#byName.size === MAX_NAMES && !this.#byName.has(name)) return;
    const repeated = this.#byName.of(name);
    repeated.passes += weight;
    repeated.draws += weight * draws;
    repeated.hostNs += weight * hostNs;
    repeated.culprits.add(span);
  }

  advice(): Advice[] {
    return [...this.#byName.values()].flatMap(({ passes, draws, hostNs, culprits }): Advice[] => {
      if (draws < MIN_DRAWS) return [];
      const where = culprits.describe();
      const count = formatCount(Math.round(draws / passes));
      return [
        {
          type: 'repeatedDraws',
          message: `${count} draws of one geometry and material in a pass${where.label ? `: ${shortName(where.label)}` : ''}`,
          remedy: 'Draw them in one call, as instances, or merge them into one geometry.',
          gainNs: hostNs,
          atMost: true,
          estimated: true,
          ...where,
        },
      ];
    });
  }
}
