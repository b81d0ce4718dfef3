import { formatCount, formatDuration, printable } from '../../../util/text';
import { Role } from '../data';
import type { SpanRef, Report } from './model';

/** Describes a span for the tooltip and the selection: its name, and then one line for each group of facts. */
export function describeSpan(report: Report, { row, index }: SpanRef): string[] {
  const zoneType = report.zoneTypes[row.zoneType[index]];
  const name = printable(zoneType.name, 300);
  const duration = formatDuration(row.endNs[index] - row.startNs[index]);
  const where = `at ${(row.startNs[index] / 1e6).toFixed(3)} ms on ${printable(row.track, 100)}`;
  if (row.count[index] > 1) {
    const busy = formatDuration(row.coveredNs[index + 1] - row.coveredNs[index]);
    const merged = `${formatCount(row.count[index])} merged zones`;
    return [merged, `${busy} in ${duration}, among them ${name}`, where];
  }
  const groups = report.groups[row.groups[index]];
  const idleNs = row.idleNs.get(index);
  const times = idleNs
    ? `duration ${duration}, busy ${formatDuration(row.endNs[index] - row.startNs[index] - idleNs)}`
    : duration;
  return [
    name,
    [times, row.role === Role.Host ? 'on the host' : zoneType.kind, groups && `${groups} workgroups`]
      .filter(Boolean)
      .join(', '),
    where,
    printable(zoneType.source, 300),
  ].filter(Boolean);
}
