// The counters are those of the whole GPU. This finds the samples that hold other work than that of the runs in them.

import type { Overlaps } from './overlaps';
import type { Stretch } from './stretch';

/** Less than this share of a sample is the noise of timestamps. */
const NOTABLE_IN_SAMPLE = 0.05;
/** From this share of the time on, other work is taken to be everywhere, also where the runs hide it. */
const HEAVY_SHARE = 0.1;
/** With less idle time than this many samples, a stretch does not show whether there is other work. */
const LEAST_IDLE_SAMPLES = 2;

/** Why the samples of a run cannot be used. */
export const enum Flaw {
  None,
  /** Work that is not in the trace ran with it, or in turns with it. */
  Shared,
  /** Another kernel of the trace ran with it. */
  Concurrent,
}

export interface Sharing {
  /** For each sample. */
  readonly isUsable: readonly boolean[];
  /** For each run. */
  readonly flaws: readonly Flaw[];
  /** For how long work ran that is not in the trace. */
  readonly foreignNs: number;
  readonly isHeavy: boolean;
}

/** If not, the runs were on another GPU, or their clock is further off than it says. */
function showsKernels(
  { runs }: Stretch,
  { firstSamples, lastSamples }: Overlaps,
  active: readonly number[],
): boolean {
  let shownNs = 0;
  runs.forEach(({ role, startNs, endNs }, run) => {
    if (role !== 'kernel' || firstSamples[run] < 0) return;
    const middle = (firstSamples[run] + lastSamples[run]) >> 1;
    shownNs += (endNs - startNs) * (active[middle] > 0 ? 1 : -1);
  });
  return shownNs >= 0;
}

/** `wasHeavy` is that of the stretch before. */
export function sharingOf(
  stretch: Stretch,
  overlaps: Overlaps,
  clockErrorNs: number,
  wasHeavy: boolean,
): Sharing {
  const [active, switching] = [stretch.amounts.get('multiprocessors'), stretch.amounts.get('switching')];
  const notableNs = NOTABLE_IN_SAMPLE * stretch.intervalNs;
  const switches = (sample: number): boolean => Boolean(switching?.[sample]);

  let [foreignNs, idleNs, spanNs] = [0, 0, 0];
  const isForeign = stretch.startsNs.map((_, sample) => {
    const [durationNs, busyNs] = [stretch.durationOf(sample), overlaps.busyNs[sample]];
    const unexplainedNs = (active?.[sample] ?? 0) - busyNs;
    spanNs += durationNs;
    idleNs += durationNs - busyNs;
    if (unexplainedNs <= notableNs + Math.min(clockErrorNs, durationNs / 2)) return false;
    foreignNs += unexplainedNs;
    return true;
  });
  // A switch beside other work is one from or to that.
  for (let i = 1; i < isForeign.length; i++) isForeign[i] ||= switches(i) && isForeign[i - 1];
  for (let i = isForeign.length - 2; i >= 0; i--) isForeign[i] ||= switches(i) && isForeign[i + 1];

  // A GPU that does not count its switches shows other work only between the runs.
  const isHeavy = switching
    ? foreignNs >= HEAVY_SHARE * spanNs
    : idleNs < LEAST_IDLE_SAMPLES * stretch.intervalNs
      ? wasHeavy
      : foreignNs >= HEAVY_SHARE * idleNs;

  const isElsewhere = active !== undefined && !showsKernels(stretch, overlaps, active);
  const isConcurrent = (sample: number): boolean => overlaps.concurrentNs[sample] > 2 * notableNs;
  const isUsable = isForeign.map(
    (foreign, i) =>
      !isHeavy &&
      !isElsewhere &&
      !foreign &&
      !switches(i) &&
      !isConcurrent(i) &&
      overlaps.unknownNs[i] <= notableNs,
  );
  const flaws = stretch.runs.map((_, run) => {
    const [first, last] = [overlaps.firstSamples[run], overlaps.lastSamples[run]];
    if (first < 0 || isElsewhere) return Flaw.None;
    // One switch at its start or its end may be the one to it, or from it.
    let isShared =
      isHeavy ||
      isForeign[first] ||
      isForeign[last] ||
      (last > first + 1 && switches(first) && switches(last));
    let concurrent = 0;
    for (let sample = first; sample <= last; sample++) {
      isShared ||= sample > first && sample < last && switches(sample);
      concurrent += Number(isConcurrent(sample));
    }
    if (isShared && stretch.runs[run].role !== 'transfer') isUsable.fill(false, first, last + 1);
    return isShared ? Flaw.Shared : 2 * concurrent > last - first ? Flaw.Concurrent : Flaw.None;
  });
  return { isUsable, flaws, foreignNs, isHeavy };
}
