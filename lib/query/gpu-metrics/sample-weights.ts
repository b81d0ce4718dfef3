// Under a limit on overhead, the usable samples hold most of the work at one time and little of it at another. A kernel's
// rates change too, as when the GPU raises its clocks. So each sample counts for the work around it that has none.

import { LazyMap } from '../../util/lazy-map';
import type { Overlaps } from './overlaps';
import { Flaw, type Sharing } from './sharing';
import type { Stretch } from './stretch';

/** The samples that begin in one slot of this length count alike. */
const SLOT_NS = 200e6;

/** For each sample, for how many times its own work it stands. It is 0 for one that cannot be used. */
export function sampleWeightsOf(
  stretch: Stretch,
  overlaps: Overlaps,
  { isUsable, flaws }: Sharing,
): number[] {
  const bySlot = new LazyMap((_: number) => ({ allNs: 0, usableNs: 0 }));
  const slots = stretch.startsNs.map((ns) => bySlot.of(Math.floor((ns - stretch.startsNs[0]) / SLOT_NS)));
  stretch.runs.forEach(({ role, weight }, run) => {
    if (role === 'unknown' || flaws[run] !== Flaw.None) return;
    overlaps.eachPartOf(run, (sample, ns) => {
      slots[sample].allNs += weight * ns;
      if (isUsable[sample]) slots[sample].usableNs += ns;
    });
  });
  return slots.map(({ allNs, usableNs }, sample) => {
    if (!isUsable[sample]) return 0;
    return usableNs > 0 ? allNs / usableNs : 1;
  });
}
