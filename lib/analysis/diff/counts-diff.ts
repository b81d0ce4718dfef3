// Compares the counts of two sides. They do not depend on time, so any growth is a change in the program.

import { ALL_COUNTS, COUNT_NAMES, type CountName } from '../../query/counts/types';
import { whyIncomplete } from './conditions';
import type { CountsInput } from './counts-input';
import type { Basis, DiffInput } from './input';

const MAX_PLACES = 3;

/** A kernel or a label of objects, with its part of a count in the whole trace. */
export interface CountPlace {
  name: string;
  before: number;
  after: number;
  /** As in "app.mjs:12", for "after". Of several lines with this label, it is the commonest. */
  line?: string;
}

export interface CountChange {
  name: CountName;
  /** 'varies' if the runs of one side differ, and some of them match or overlap with the other's. */
  verdict: 'grew' | 'shrank' | 'same' | 'varies' | 'not counted';
  /** The lowest and the highest value of each side. */
  before: [number, number] | null;
  after: [number, number] | null;
  /** Where it grew most. */
  where: CountPlace[];
}

/** What `gpu-tracer diff --counts --format json` prints. */
export interface CountsDiff {
  verdict: 'grew' | 'same' | 'unclear';
  per: Basis;
  thresholdPercent: number;
  counts: CountChange[];
  warnings: string[];
  /** Why the comparison cannot be trusted. It is absent if it can. */
  refusal?: string;
}

const OTHER_SOURCES =
  "Only one side has the counts of the program's own WebGPU calls. The other has its driver's, or is from an earlier " +
  'release. Trace both again.';

const countsOf = ({ trace }: DiffInput): CountsInput => trace!.counts!;

function placesOf(name: CountName, before: CountsInput, after: CountsInput): CountPlace[] {
  return after.byLabel[name]
    .ranked()
    .map(([label, value]) => ({
      name: label,
      before: before.byLabel[name].of(label),
      after: value,
      line: after.lineOf(name, label),
    }))
    .filter((place) => place.after > place.before)
    .sort((a, b) => b.after - b.before - (a.after - a.before))
    .slice(0, MAX_PLACES);
}

function changeOf(
  name: CountName,
  sides: CountsInput[][],
  per: Basis,
  thresholdPercent: number,
): CountChange {
  const [before, after] = sides.map((side): CountChange['before'] => {
    const values = side.map(({ counts }) => (per === 'frame' ? counts.perFrame : counts)?.[name] ?? NaN);
    return values.includes(NaN) ? null : [Math.min(...values), Math.max(...values)];
  });
  const change = { name, before, after, where: [] };
  if (!before || !after) return { ...change, verdict: 'not counted' };
  const allowed = 1 + thresholdPercent / 100;
  if (after[0] > allowed * before[1])
    return { ...change, verdict: 'grew', where: placesOf(name, sides[0][0], sides[1][0]) };
  if (before[0] > allowed * after[1]) return { ...change, verdict: 'shrank' };
  return { ...change, verdict: before[0] < before[1] || after[0] < after[1] ? 'varies' : 'same' };
}

function whyUncounted(counts: CountChange[]): string | undefined {
  const lost = counts
    .filter(({ before, after }) => before && !after)
    .map(({ name }) => COUNT_NAMES[name].text);
  if (lost.length > 0)
    return `Only "before" has these counts, so growth could be hidden: ${lost.join(', ')}. Trace both with the same --detail and --api, and heed the warnings.`;
  return counts.every(({ verdict }) => verdict === 'not counted')
    ? 'The traces have no counts. Trace both with the default --detail.'
    : undefined;
}

/** By default a typical frame is compared if the traces differ in their number of frames, and otherwise all of them. */
export function diffCounts(
  befores: DiffInput[],
  afters: DiffInput[],
  options: { thresholdPercent: number; per?: Basis },
): CountsDiff {
  const inputs = [...befores, ...afters];
  const frames = new Set(inputs.map(({ trace }) => trace!.frames));
  const differInLength = (frames.size > 1 && !frames.has(0)) || inputs.some(({ trace }) => trace!.isCut);
  const { thresholdPercent, per = differInLength ? 'frame' : 'program' } = options;
  const sides = [befores, afters].map((side) => side.map(countsOf));
  const counts = ALL_COUNTS.map((name) => changeOf(name, sides, per, thresholdPercent));
  const hasGrown = counts.some(({ verdict }) => verdict === 'grew');
  const refusal =
    whyIncomplete(inputs, per) ??
    (new Set(sides.flat().map(({ hasUses }) => hasUses)).size > 1 ? OTHER_SOURCES : undefined) ??
    (hasGrown ? undefined : whyUncounted(counts));
  const warnings = counts.some(({ verdict }) => verdict === 'not counted')
    ? inputs.flatMap((input) => input.warnings)
    : [];
  if (per === 'frame')
    warnings.push(
      'The counts are those of a typical frame, and leave out the start. The places are of the whole traces.',
    );
  return {
    verdict: refusal ? 'unclear' : hasGrown ? 'grew' : 'same',
    per,
    thresholdPercent,
    counts,
    warnings: [...new Set(warnings)],
    refusal,
  };
}
