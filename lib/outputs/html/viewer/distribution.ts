import { formatCount, formatDuration, printable } from '../../../util/text';
import { bucketStartNs, type ZoneType } from '../data';
import { byId, element } from './dom';

/** Shows the histogram of one zone type's busy times, on a logarithmic axis. */
export function showDistribution(zoneType: ZoneType): void {
  const { histogram, count, minNs, medianNs, p95Ns, maxNs } = zoneType;
  const { firstBucket, bucketsPerBar, counts: bars } = histogram;
  const edge = (bar: number): string => formatDuration(bucketStartNs(firstBucket + bar * bucketsPerBar));

  const figures = Object.entries({ min: minNs, median: medianNs, p95: p95Ns, max: maxNs })
    .map(([name, ns]) => `${name}\u00a0${formatDuration(ns).replace(' ', '\u00a0')}`)
    .join(' · ');
  const tallest = Math.max(...bars);
  const chart = element('div', 'histogram');
  chart.role = 'img';
  chart.ariaLabel = `Histogram of ${formatCount(count)} busy times: ${figures}`;
  bars.forEach((zones, i) => {
    const bar = element('div', '');
    // A bar that is not empty is at least 2 pixels high, so that a single outlier stays visible.
    bar.style.height = zones > 0 ? `max(2px, ${(100 * zones) / tallest}%)` : '0';
    bar.title = `${formatCount(zones)} from ${edge(i)} to ${edge(i + 1)}`;
    chart.append(bar);
  });

  const about = [`${formatCount(count)} × ${zoneType.kind}`, printable(zoneType.source, 300)].filter(Boolean);
  byId('distribution').lastElementChild!.replaceChildren(
    element('h3', '', printable(zoneType.name, 300)),
    element('p', 'muted', about.join(' · ')),
    chart,
    element('div', 'axis', ...[0, bars.length / 2, bars.length].map((bar) => element('span', '', edge(bar)))),
    element('p', '', `Busy time: ${figures}`),
  );
}
