// Compares the inputs of two sides, "before" and "after".

import { cacheMismatch, clockWarnings } from '../../stats/verdict';
import { changeOf, figuresOf, restOf } from './changes';
import { chooseBasis, conditionWarnings, whyMixed, whyUnmeasured, whyUntrusted } from './conditions';
import { elapsedOf } from './elapsed';
import { type Basis, commonKeys, type DiffInput } from './input';
import { netOfTracing } from './net-input';
import { commonWork, isGuess, type Pair, pairRows } from './pairing';
import { type Side, sideOf } from './side';
import { judgeSingleRuns } from './single-runs';
import { timestampSlack } from './timestamp-slack';
import { totalOf } from './total';
import type { Change, Diff, LoneRow } from './types';
import { whyUntimedGrew } from './untimed-work';

export interface DiffOptions {
  thresholdPercent: number;
  /** By default it is 'frame' if frames hold most of the work of every input. */
  per?: Basis;
}

const VERDICT_ORDER = ['slower', 'faster', 'unclear', 'same'] as const;

const NOTHING_IN_COMMON =
  'The two sides have no kernel, zone or measurement in common, so nothing was compared. Check that they come from ' +
  'the same program. If every kernel was both edited and renamed, put the work in a zone or a debug group.';

const LITTLE_IN_COMMON =
  'The two sides ran different commands, and share no kernel or zone that shows them to be versions of one program.';

const OTHER_TIMESTAMPS =
  "A limit on the overhead timed a larger share of one side's runs, so that side had more timestamps. The total's " +
  'interval allows for their cost. To narrow it, trace both sides with the same --overhead, given as a number.';

const bySeriousness = (a: Change, b: Change): number =>
  VERDICT_ORDER.indexOf(a.verdict!) - VERDICT_ORDER.indexOf(b.verdict!);

const bySize = (a: Change, b: Change): number =>
  Number(b.inTotal) - Number(a.inTotal) || Math.abs(b.changeNs) - Math.abs(a.changeNs);

function measurementWarnings({ before: { first: a, all }, after }: Pair): string[] {
  const b = after.first;
  if (!a.samples || !b.samples) return [];
  const clocks = all.length + after.all.length > 2 ? [] : clockWarnings(a.samples, b.samples);
  return [...cacheMismatch(a.samples, b.samples), ...clocks].map((text) => `${b.name}: ${text}`);
}

/** Each side has at least one input. They are all traces that have GPU time, or all measurements. */
export function diffInputs(rawBefores: DiffInput[], rawAfters: DiffInput[], options: DiffOptions): Diff {
  const [befores, afters] = netOfTracing([rawBefores, rawAfters]);
  const inputs = [...befores, ...afters];
  const { thresholdPercent, per = chooseBasis(inputs) } = options;
  const [before, after] = [befores, afters].map((side) => sideOf(side, per, commonKeys(inputs)));

  const pairing = pairRows(before, after);
  const { pairs, added, missing } = pairing;
  // A row with a single run in a single input gets no verdict, and so cannot get a wrong one.
  const tests = pairs.filter(({ after }) => inputs.length > 2 || after.first.timed > 1).length || 1;
  const lone = [...added.map((after) => ({ after })), ...missing.map((before) => ({ before }))];
  const changes = [...pairs, ...lone].map((pair) =>
    changeOf(pair, per, { thresholdPercent, tests, needsRepeats: true }),
  );
  // A kernel that only took another's place may do something else, so it counts only through the total.
  const hasSlowerRow = pairs.some((pair, i) => changes[i].verdict === 'slower' && !isGuess(pair));
  changes.push(...restOf(changes, before, after));
  changes.sort(bySize);
  const total = totalOf(before, after, changes, per, thresholdPercent);

  const elapsed = elapsedOf(rawBefores, rawAfters, per, thresholdPercent);
  const isSlower = total.verdict === 'slower' || hasSlowerRow || elapsed?.verdict === 'slower';
  const singleRuns = isSlower ? undefined : judgeSingleRuns(before, after);
  const evidence = commonWork(pairing);
  const refusal =
    whyUntrusted(inputs, per, thresholdPercent) ??
    whyMixed(befores) ??
    whyMixed(afters) ??
    whyUnmeasured(inputs) ??
    (evidence === 'none' ? NOTHING_IN_COMMON : singleRuns?.refusal) ??
    (isSlower ? undefined : whyUntimedGrew(before, after, per, thresholdPercent));
  if (refusal) Object.assign(total, { verdict: 'unclear', cause: undefined, message: '' });
  const mayBeUnrelated = evidence === 'hint' && before.facts.commands.join() !== after.facts.commands.join();
  const onlyIn = (side: Side, other: Side): LoneRow[] =>
    [...side.rows.values()]
      .filter(({ key }) => !other.rows.has(key))
      .map((row) => ({ name: row.first.name, kind: row.first.kind, ...figuresOf(row, per) }));
  const parts = { before: befores[0].trace?.part, after: afters[0].trace?.part };
  return {
    verdict: isSlower && !refusal ? 'slower' : total.verdict,
    thresholdPercent,
    total,
    ...(elapsed && !refusal && { elapsed }),
    changes,
    rows: changes.filter(({ verdict, pairedBy }) => verdict && !pairedBy).sort(bySeriousness),
    added: onlyIn(after, before),
    missing: onlyIn(before, after),
    sides: { before: before.facts, after: after.facts },
    warnings: [
      ...(mayBeUnrelated ? [LITTLE_IN_COMMON] : []),
      ...(singleRuns?.warnings ?? []),
      ...conditionWarnings(befores, afters, per),
      ...(timestampSlack(before, after) ? [OTHER_TIMESTAMPS] : []),
      ...pairs.flatMap(measurementWarnings),
    ],
    refusal,
    ...((parts.before ?? parts.after) && { parts }),
  };
}
