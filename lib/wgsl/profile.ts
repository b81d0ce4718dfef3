// What a kernel did in one dispatch, from the tally of its counting copy.

import { LazyMap } from '../util/lazy-map';
import { sum } from '../util/sum';
import { type AccessesProfile, profileOfAccesses } from './access-profile';
import { COUNT_NAMES, type Counts, noCounts } from './counts';
import { type Kernel, LANES, volumeOf } from './kernel';
import { CUT_SHORT, STRIPES, type TallyLayout, Total } from './tally-layout';

export interface LineProfile extends Counts {
  readonly line: number;
  /** How many invocations ran it, and how often they did in all. */
  invocations: number;
  runs: number;
  /** Its operations, where an access counts as one for every four bytes. */
  operations: number;
  /** Those that lanes sat out while a neighbour in their warp ran them. It is an estimate, and errs low. */
  idleOperations: number;
}

export interface Profile extends Omit<AccessesProfile, 'overruns'> {
  readonly counts: Counts & { readonly invocations: number };
  readonly lines: readonly LineProfile[];
  /** The lines that went past the end of a buffer. */
  readonly overruns: readonly number[];
  /** The most runs of any one region, in one invocation and in all. */
  readonly mostRuns: { readonly ofOne: number; readonly ofAll: number };
  readonly wasCutShort: boolean;
  /** The lines that ran something whose cost is not known. */
  readonly uncounted: readonly number[];
}

interface RegionRuns {
  readonly runs: number;
  readonly invocations: number;
  readonly most: number;
  /** Its runs if every lane of a warp ran it as often as the busiest. */
  readonly laneRuns: number;
}

const distinctLines = (all: readonly { line: number }[]): number[] =>
  [...new Set(all.map(({ line }) => line))].sort((a, b) => a - b);

function operationsOf(counts: Counts): number {
  const bytes =
    counts.bytesRead + counts.bytesWritten + counts.workgroupBytesRead + counts.workgroupBytesWritten;
  return (
    counts.flops + counts.integerOps + bytes / 4 + counts.atomics + counts.textureReads + counts.textureWrites
  );
}

function runsOfRegion(
  kernel: Kernel,
  { totals, warps }: TallyLayout,
  tally: Uint32Array,
  region: number,
): RegionRuns {
  const [regions, size] = [kernel.source.regions.length, volumeOf(kernel.workgroupSize)];
  const stripes = (word: number): number[] =>
    Array.from(
      { length: STRIPES },
      (_, stripe) => tally[totals + (stripe * regions + region) * Total.words + word],
    );
  const runs = sum(stripes(Total.low)) + 2 ** 32 * sum(stripes(Total.high));
  let [sampledLaneRuns, sampledRuns] = [0, 0];
  for (let warp = 0; warp < warps.workgroups * kernel.warpsPerWorkgroup; warp++) {
    const at = warps.start + 2 * (warp * regions + region);
    sampledLaneRuns += tally[at] * Math.min(LANES, size - LANES * (warp % kernel.warpsPerWorkgroup));
    sampledRuns += tally[at + 1];
  }
  // The sample may have missed the one invocation that does much.
  const most = Math.max(...stripes(Total.most));
  const laneRuns = Math.max(runs * (sampledLaneRuns / sampledRuns || 1), most * (size % LANES || LANES));
  return { runs, invocations: sum(stripes(Total.invocations)), most, laneRuns };
}

function linesOf({ source }: Kernel, regions: readonly RegionRuns[]): LineProfile[] {
  const blank = { invocations: 0, runs: 0, ...noCounts(), operations: 0, idleOperations: 0 };
  const lines = new LazyMap((line: number): LineProfile => ({ line, ...blank }));
  for (const { region, line, cost } of source.operations) {
    const { runs, invocations, laneRuns } = regions[region];
    if (runs === 0) continue;
    const [total, once] = [lines.of(line), { ...noCounts(), ...cost }];
    for (const name of COUNT_NAMES) total[name] += runs * once[name];
    total.invocations = Math.max(total.invocations, invocations);
    total.runs = Math.max(total.runs, runs);
    total.operations += runs * operationsOf(once);
    total.idleOperations += Math.round((laneRuns - runs) * operationsOf(once));
  }
  return [...lines.values()].sort((a, b) => a.line - b.line);
}

export function profileOf(kernel: Kernel, layout: TallyLayout, tally: Uint32Array): Profile {
  const { source } = kernel;
  const regions = source.regions.map((_, region) => runsOfRegion(kernel, layout, tally, region));
  const lines = linesOf(kernel, regions);
  const counts = { invocations: kernel.invocations, ...noCounts() };
  for (const name of COUNT_NAMES) counts[name] = sum(lines.map((line) => line[name]));

  const { overruns, ...ofAccesses } = profileOfAccesses(kernel, layout, tally, regions);
  return {
    counts,
    lines,
    ...ofAccesses,
    overruns: distinctLines(overruns),
    mostRuns: {
      ofOne: Math.max(0, ...regions.map(({ most }) => most)),
      ofAll: Math.max(0, ...regions.map(({ runs }) => runs)),
    },
    wasCutShort: tally[CUT_SHORT] === 1,
    uncounted: distinctLines(
      source.operations.filter(({ cost, region }) => !cost && regions[region].runs > 0),
    ),
  };
}
