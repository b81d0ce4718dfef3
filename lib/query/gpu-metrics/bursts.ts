// A clock that is estimated, as that of WebGPU's queries, is off by another amount each time the GPU was idle. So one
// offset does not fit all runs, and each burst of them is moved by itself, to where the samples show its activity.

import { measureOffset } from './clock-offset';
import { columnsOf } from './columns';
import { Overlaps } from './overlaps';
import type { Run, Stretch } from './stretch';

/** Less activity than this is the noise of timestamps. */
const NOTABLE_NS = 3000;

/** Runs that share samples with each other and with no others. Its times are on the samples' clock. */
interface Burst {
  readonly runs: number[];
  readonly firstSample: number;
  lastSample: number;
  readonly startNs: number;
  endNs: number;
}

function burstsOf({ runs }: Stretch, { firstSamples, lastSamples, offsetNs }: Overlaps): Burst[] {
  const bursts: Burst[] = [];
  runs.forEach(({ startNs, endNs }, run) => {
    const firstSample = firstSamples[run];
    if (firstSample < 0) return;
    if (firstSample > (bursts.at(-1)?.lastSample ?? -1))
      bursts.push({ runs: [], firstSample, lastSample: -1, startNs: startNs + offsetNs, endNs: -Infinity });
    const burst = bursts.at(-1)!;
    burst.runs.push(run);
    burst.lastSample = Math.max(burst.lastSample, lastSamples[run]);
    burst.endNs = Math.max(burst.endNs, endNs + offsetNs);
  });
  return bursts;
}

/** The stretch with each burst moved by the least that covers the activity at its edges, if its clock allows that. */
export function alignBursts(stretch: Stretch): Stretch {
  const active = stretch.amounts.get('multiprocessors');
  if (!active || !stretch.runs.some((run) => run.hasEstimatedClock)) return stretch;
  const { startsNs, endsNs } = stretch;
  const runs = [...stretch.runs];
  const columns = columnsOf(runs);
  const overlaps = new Overlaps(stretch, columns, measureOffset(stretch, columns).offsetNs);
  const uncoveredNs = (sample: number): number => Math.max(0, active[sample] - overlaps.busyNs[sample]);
  /** How far activity reaches beyond an edge in the sample `inner`. A sample between two bursts goes with the nearer. */
  const reachNs = (inner: number, outer: number, toOuterNs: number, fromOuterNs: number): number =>
    toOuterNs < fromOuterNs && uncoveredNs(outer) > NOTABLE_NS
      ? toOuterNs + uncoveredNs(outer)
      : uncoveredNs(inner);

  burstsOf(stretch, overlaps).forEach((burst, index, all) => {
    const { firstSample: first, lastSample: last, startNs, endNs } = burst;
    const [beforeNs, afterNs] = [all[index - 1]?.endNs ?? -Infinity, all[index + 1]?.startNs ?? Infinity];
    const shiftNs =
      reachNs(last, last + 1, startsNs[last + 1] - endNs, afterNs - endsNs[last + 1]) -
      reachNs(first, first - 1, startNs - endsNs[first - 1], startsNs[first - 1] - beforeNs);
    const mayMove = ({ hasEstimatedClock, clockErrorNs }: Run): boolean =>
      hasEstimatedClock && Math.abs(shiftNs) <= clockErrorNs;
    if (!burst.runs.every((run) => mayMove(runs[run]))) return;
    for (const run of burst.runs)
      runs[run] = { ...runs[run], startNs: runs[run].startNs + shiftNs, endNs: runs[run].endNs + shiftNs };
  });
  return stretch.withRuns(runs.sort((a, b) => a.startNs - b.startNs));
}
