// Words for what a slow frame or a slow zone held that a typical one did not.

import type { Extra } from '../query/contents/typical';
import { formatCount, formatCounted, formatDuration, shortName } from '../util/text';

function describeExtra(extra: Extra, about: string): string {
  const { name, kind, count, totalNs, typicalCount, typicalNs, workgroups, typicalWorkgroups, estimated } =
    extra;
  if (kind === 'samples') {
    const typically = typicalCount === 0 ? 'none' : `about ${formatDuration(typicalNs)}`;
    return `"${shortName(name)}" on the host for about ${formatDuration(totalNs)} (typically ${typically})`;
  }
  const usage = (ns: number, runs: number): string =>
    formatDuration(ns) + (count === typicalCount || runs === 1 ? '' : ` in ${formatCount(runs)} runs`);
  const inOne = count !== typicalCount && typicalCount === 1 ? ' in 1' : '';
  const [size, typicalSize] = workgroups
    ? [
        ` with ${count > 1 ? 'up to ' : ''}${formatCounted(workgroups, 'workgroup')}`,
        ` with ${formatCount(typicalWorkgroups!)}`,
      ]
    : ['', ''];
  const typical = typicalCount === 0 ? 'none' : about + usage(typicalNs, typicalCount) + inOne + typicalSize;
  const where = kind === 'hostSpan' ? 'host' : 'GPU';
  return `"${shortName(name)}" on the ${where} for ${estimated ? 'about ' : ''}${usage(totalNs, count)}${size} (typically ${typical})`;
}

/** A sentence. There must be some. */
export function describeExtras(extras: readonly Extra[], isTypicalEstimated: boolean): string {
  return `It held ${extras.map((extra) => describeExtra(extra, isTypicalEstimated ? 'about ' : '')).join(', ')}.`;
}
