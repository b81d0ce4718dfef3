import { ALL_COUNTS, COUNT_NAMES, type Counts, type CountValues } from '../query/counts/types';
import { formatSum } from '../util/text';

function listOf(values: CountValues): string {
  return ALL_COUNTS.filter((name) => values[name])
    .map((name) => `${COUNT_NAMES[name].text} ${formatSum(values[name]!, COUNT_NAMES[name].unit)}`)
    .join(', ');
}

/** The counts that are known and not 0, in all and for a typical frame. */
export function countLines(counts: Counts): string[] {
  const [inAll, inFrame] = [listOf(counts), counts.perFrame && listOf(counts.perFrame)];
  return [...(inAll ? [`Counts: ${inAll}.`] : []), ...(inFrame ? [`In a typical frame: ${inFrame}.`] : [])];
}
