// The finding about a trace that was saved while its program went on.

import type { Catalog } from '../model/catalog';
import { sum } from '../util/sum';
import { formatCounted, formatDuration, printable, shortName } from '../util/text';

export interface SnapshotFinding {
  type: 'snapshot';
  message: string;
  host?: string;
  /** The trigger that saved it, if one did. */
  why?: string;
  /** Older work had been given up. */
  lacksStart: boolean;
  /** How many zones were under way at its start or its end. They are left out, and are not counted as dropped. */
  crossingZones: number;
}

/** A window that has been open for less than this is not worth a word. */
const LONG_OPEN_NS = 100e6;
/** More snapshots than this share one finding. */
const MAX_FINDINGS = 3;

function ofEachTrace(catalogs: Iterable<Catalog>): SnapshotFinding[] {
  return [...catalogs].flatMap(
    ({ processes, reachedSizeLimit: lacksStart, hostLabel: host }): SnapshotFinding[] => {
      const snapshots = processes.flatMap(({ snapshot }) => snapshot ?? []);
      if (snapshots.length === 0) return [];
      const why = snapshots[0].why || undefined;
      const crossingZones = sum(snapshots.map((each) => each.crossingZones));
      const [longest] = snapshots
        .flatMap(({ timeNs, oldestOpen }) =>
          oldestOpen ? { name: oldestOpen.name.text, ns: timeNs - oldestOpen.timeNs } : [],
        )
        .sort((a, b) => b.ns - a.ns);
      const sentences = [
        `This is a snapshot${lacksStart ? ' of the newest work' : ''}${host ? ` on ${printable(host, 60)}` : ''}.`,
        why && printable(why, 400),
        crossingZones > 0 &&
          `It leaves out ${formatCounted(crossingZones, 'zone')} that ${crossingZones === 1 ? 'was' : 'were'} under way at its ${lacksStart ? 'start or its ' : ''}end.`,
        longest?.ns >= LONG_OPEN_NS &&
          `One "${shortName(longest.name)}" had been open for ${formatDuration(longest.ns)}.`,
      ];
      return [
        {
          type: 'snapshot',
          message: sentences.filter(Boolean).join(' '),
          host,
          why,
          lacksStart,
          crossingZones,
        },
      ];
    },
  );
}

export function snapshotFindings(catalogs: Iterable<Catalog>): SnapshotFinding[] {
  const each = ofEachTrace(catalogs);
  if (each.length <= MAX_FINDINGS) return each;
  const crossingZones = sum(each.map((finding) => finding.crossingZones));
  const message =
    `These are ${formatCounted(each.length, 'snapshot')}. Work that several have is counted once. ` +
    `${formatCounted(crossingZones, 'zone')} were under way at a start or an end, and may be left out.`;
  return [
    { type: 'snapshot', message, lacksStart: each.some(({ lacksStart }) => lacksStart), crossingZones },
  ];
}
