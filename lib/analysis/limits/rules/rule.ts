import { sum } from '../../../util/sum';
import { formatDuration, formatFactor } from '../../../util/text';
import type { Shares } from '../shares';
import type { Evidence, ExperimentName, Limit, Roofline } from '../types';

/** A limit is named if it accounts for this much of the time. */
export const NOTABLE_SHARE = 0.25;
const MAX_LINES = 4;

export interface Facts extends Evidence {
  /** Missing on a software driver. */
  readonly onGpu?: { readonly roofline: Roofline; readonly shares: Shares } | undefined;
}

/** Gives its limit, if the facts show it. */
export type Rule = (facts: Facts) => Limit | undefined;

/** The few lines that have most of a weight. A line may come several times. */
export function heaviestLines<Item extends { line: number }>(
  items: readonly Item[],
  weigh: (item: Item) => number,
): number[] {
  const weights = new Map<number, number>();
  for (const item of items) weights.set(item.line, (weights.get(item.line) ?? 0) + weigh(item));
  const least = sum([...weights.values()]) / 10;
  const heaviest = [...weights].sort((a, b) => b[1] - a[1]).slice(0, MAX_LINES);
  return heaviest
    .flatMap(([line, weight], rank) => (weight > 0 && (rank === 0 || weight >= least) ? line : []))
    .sort((a, b) => a - b);
}

/** As in "takes 235 µs, and is 6.8 times as fast". */
export function outcomeOf({ measured }: Facts, name: ExperimentName): string {
  const { ratio } = measured!.experiments[name]!;
  return `takes ${formatDuration(ratio * measured!.medianNs)}, which is ${formatFactor(1 / ratio)} times as fast`;
}

/**
 * Of a limit that the counts suggest and an experiment can settle: the basis, the share and a sentence on the outcome. It
 * is undefined if the experiment rules the limit out, or if there is none and `isPlain` is false.
 */
export function settle(
  facts: Facts,
  name: ExperimentName,
  share: keyof Shares,
  isPlain: boolean,
  copy: string,
): (Pick<Limit, 'basis' | 'share'> & { outcome: string }) | undefined {
  if (!facts.onGpu || !facts.measured?.experiments[name])
    return isPlain ? { basis: 'counts', share: null, outcome: '' } : undefined;
  const found = facts.onGpu.shares[share];
  return found >= NOTABLE_SHARE
    ? { basis: 'experiment', share: found, outcome: ` ${copy} ${outcomeOf(facts, name)}.` }
    : undefined;
}
