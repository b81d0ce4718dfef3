// The slow zones on the first screen. The report has the whole split of their time.

import { describeExtras } from '../../analysis/extras';
import type { Report } from '../../analysis/report';
import {
  describeHostCauses,
  describeVictims,
  type SlowZoneFinding,
  WITH_OTHERS,
} from '../../analysis/slow-zones';
import { isMoreWork } from '../../query/contents/typical';
import { formatCount, formatDuration, shortName } from '../../util/text';
import { wrapText } from '../terminal';

const apartNs = ({ elapsedNs, queuedNs }: SlowZoneFinding): number => elapsedNs - queuedNs;

function describe(finding: SlowZoneFinding): string {
  const { name, of, elapsedNs, ownNs, hostNs, typical, extras, estimated = false } = finding;
  const [elapsed, own, host] = [elapsedNs, ownNs, hostNs].map(formatDuration);
  const isOnGpu = ownNs > hostNs || extras.slice(0, 1).some(isMoreWork);
  const part = isOnGpu ? `${own} of its own GPU work` : `${host} on the host${describeHostCauses(finding)}`;
  return [
    `One "${shortName(name)}" of ${formatCount(of)} took ${elapsed} (typically ${formatDuration(typical.elapsedNs)}), with ${part}.`,
    ...(finding.withOthers ? [WITH_OTHERS] : []),
    ...(extras.length > 0 ? [describeExtras(extras.slice(0, 1), estimated)] : []),
    ...(isOnGpu ? describeVictims(finding) : []),
  ].join(' ');
}

/** After the first, only one that took longer is worth the room. */
export function outlierLines({ findings }: Report, count: number, width: number): string[] {
  const all = findings.filter((finding) => finding.type === 'slowZone');
  return all
    .filter((finding, index) => index === 0 || apartNs(finding) > apartNs(all[0]))
    .slice(0, count)
    .flatMap((finding) => wrapText(describe(finding), width));
}
