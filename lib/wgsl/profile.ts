// What a kernel did in one dispatch, from the tally of its counting copy.

import { LazyMap } from '../util/lazy-map';
import { memoize } from '../util/memoize';
import { sum } from '../util/sum';
import { COUNT_NAMES, type Counts, noCounts } from './counts';
import { type Kernel, LANES, volumeOf } from './kernel';
import { roundUp } from './memory-layout';
import { nameOf } from './module';
import type { Access } from './operations';
import {
  CUT_SHORT,
  NOTED_RUNS,
  SECTOR_BYTES,
  type Site,
  STRIPES,
  type TallyLayout,
  Total,
} from './tally-layout';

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

export interface AccessProfile {
  readonly line: number;
  readonly kind: Access['kind'];
  readonly space: Access['space'];
  readonly variable: string | undefined;
  readonly runs: number;
  readonly bytes: number;
  /** The bytes of the sectors that a warp touches at once, over those that it asks for. It is 1 where that is not known. */
  readonly spread: number;
  /** For an atomic: on how many different words it can have worked at most. */
  readonly words: number;
}

export interface Profile {
  readonly counts: Counts & { readonly invocations: number };
  readonly lines: readonly LineProfile[];
  /** In the order of the kernel's accesses. */
  readonly accesses: readonly AccessProfile[];
  /** The storage that was read or written at all, in whole sectors. No cache can spare the first use of that. */
  readonly touched: { readonly bytesRead: number; readonly bytesWritten: number };
  /** The lines that went past the end of a buffer. */
  readonly overruns: readonly number[];
  /** Some index into storage could not be followed, so there may be further overruns. */
  readonly hasUnknownAddresses: boolean;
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

function spreadOf(
  kernel: Kernel,
  { addresses, sites }: TallyLayout,
  tally: Uint32Array,
  number: number,
): number {
  const { bytes } = sites[number];
  let [touched, asked] = [0, 0];
  for (let warp = 0; warp < addresses.workgroups * kernel.warpsPerWorkgroup; warp++) {
    for (let run = 0; run < NOTED_RUNS; run++) {
      const at = addresses.start + ((warp * sites.length + number) * NOTED_RUNS + run) * LANES;
      const noted = tally.subarray(at, at + LANES).filter(Boolean);
      const sectors = new Set<number>();
      for (const first of noted.map((word) => word - 1)) {
        for (let sector = Math.floor(first / SECTOR_BYTES); sector * SECTOR_BYTES < first + bytes; sector++)
          sectors.add(sector);
      }
      touched += sectors.size * SECTOR_BYTES;
      asked += roundUp(noted.length * bytes, SECTOR_BYTES);
    }
  }
  return touched / asked || 1;
}

function bytesInBitmap(tally: Uint32Array, { start, words }: Site['bitmap']): number {
  let bits = 0;
  for (let word of tally.subarray(start, start + words)) for (; word !== 0; word &= word - 1) bits++;
  return bits * SECTOR_BYTES;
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
  const { source, module } = kernel;
  const regions = source.regions.map((_, region) => runsOfRegion(kernel, layout, tally, region));
  const lines = linesOf(kernel, regions);
  const counts = { invocations: kernel.invocations, ...noCounts() };
  for (const name of COUNT_NAMES) counts[name] = sum(lines.map((line) => line[name]));

  const isOutside = ({ variable, offset, bytes }: Access): boolean =>
    offset + bytes > (layout.boundBytes.get(variable) || Infinity);
  const ran = source.accesses.filter(({ region, space }) => space === 'storage' && regions[region].runs > 0);
  const bytesOfBitmap = memoize((bitmap: Site['bitmap']) => bytesInBitmap(tally, bitmap));
  const numbers = new Map(layout.sites.map(({ node, kind }, number) => [`${node.start} ${kind}`, number]));
  /** By the bitmap, or by the place where there is none. */
  const touched = { read: new Map<unknown, number>(), write: new Map<unknown, number>() };
  const accesses = source.accesses.map((access): AccessProfile => {
    const { line, kind, space, variable, indices, offset, bytes, node } = access;
    const [{ runs }, number] = [regions[access.region], numbers.get(`${node.start} ${kind}`)];
    const site = number === undefined ? undefined : layout.sites[number];
    const isFixed = variable !== undefined && indices.length === 0;
    const [key, reach] = site
      ? [site.bitmap, bytesOfBitmap(site.bitmap)]
      : isFixed
        ? [`${variable.start} ${offset}`, bytes]
        : [access, runs * bytes];
    if (space === 'storage' && runs > 0) {
      if (kind !== 'write') touched.read.set(key, reach);
      if (kind !== 'read') touched.write.set(key, reach);
    }
    const perWorkgroup =
      !variable || isFixed ? reach : source.layout.sizeOf(module.typeOf(variable.name.decl));
    return {
      line,
      kind,
      space,
      variable: variable && nameOf(variable.name.decl),
      runs,
      bytes,
      spread: site ? spreadOf(kernel, layout, tally, number!) : 1,
      words: Math.min(
        runs,
        (space === 'workgroup'
          ? kernel.workgroups * perWorkgroup
          : Math.min(reach, site?.boundBytes ?? reach)) / 4,
      ),
    };
  });
  const [bytesRead, bytesWritten] = [touched.read, touched.write].map((each) =>
    Math.min(sum([...layout.boundBytes.values()]), sum([...each.values()])),
  );
  return {
    counts,
    lines,
    accesses,
    touched: { bytesRead, bytesWritten },
    overruns: distinctLines([
      ...layout.sites.filter((_, number) => tally[layout.overruns + number]),
      ...ran.filter(isOutside),
    ]),
    hasUnknownAddresses: ran.some(
      ({ node, kind, indices }) => indices.length > 0 && !numbers.has(`${node.start} ${kind}`),
    ),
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
