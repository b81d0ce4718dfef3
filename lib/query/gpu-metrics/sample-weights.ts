// Under a limit on overhead, the usable samples hold most of the work at one time and little of it at another. A kernel's
// rates change too, as when the GPU raises its clocks. So each sample counts for the work around it that has none.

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
  const slots = stretch.startsNs.map((ns) => Math.floor((ns - stretch.startsNs[0]) / SLOT_NS));
  const [allNs, usableNs] = [new Map<number, number>(), new Map<number, number>()];
  const add = (sums: Map<number, number>, sample: number, ns: number): unknown =>
    sums.set(slots[sample], (sums.get(slots[sample]) ?? 0) + ns);
  stretch.runs.forEach(({ role, weight }, run) => {
    if (role === 'unknown' || flaws[run] !== Flaw.None) return;
    overlaps.eachPartOf(run, (sample, ns) => {
      add(allNs, sample, weight * ns);
      if (isUsable[sample]) add(usableNs, sample, ns);
    });
  });
  return slots.map((slot, sample) =>
    !isUsable[sample] ? 0 : usableNs.has(slot) ? allNs.get(slot)! / usableNs.get(slot)! : 1,
  );
}
