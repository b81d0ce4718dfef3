// Compares the inputs of two sides, "before" and "after".

import { clockWarnings, mismatch } from '../../stats/verdict';
import { changeOfPair, figuresOf, loneChange, restOf } from './changes';
import { commonWork } from './common-work';
import { chooseScope, conditionWarnings, whyMixed, whyUnmeasured, whyUntrusted } from './conditions';
import type { DiffInput, Scope } from './input';
import { isGuess, type Pair, pairRows } from './pairing';
import { Side } from './side';
import { judgeSingleRuns } from './single-runs';
import { createAdder, differInTimestamps, totalOf } from './total';
import type { Change, Diff, LoneRow } from './types';

export interface DiffOptions {
  thresholdPercent: number;
  /** By default it is 'frame' if frames hold most of the work of every input. */
  scope?: Scope;
}

const VERDICT_ORDER = ['slower', 'faster', 'unclear', 'same'] as const;

const NOTHING_IN_COMMON =
  'The two sides have no kernel, zone or measurement in common, so nothing was compared. Check that they come from ' +
  'the same program. If every kernel was both edited and renamed, put the work in a zone or a debug group.';

const LITTLE_IN_COMMON =
  'The two sides ran different commands, and share no kernel or zone that shows them to be versions of one program.';

const OTHER_TIMESTAMPS =
  'Only one side was traced with a limit on the overhead, so the other total holds more timestamps. Its interval ' +
  'allows for their cost as far as that is known.';

type Judged = Pick<Change, 'verdict'>;

const bySeriousness = (a: Judged, b: Judged): number =>
  VERDICT_ORDER.indexOf(a.verdict!) - VERDICT_ORDER.indexOf(b.verdict!);

const bySize = (a: Change, b: Change): number =>
  Number(b.inTotal) - Number(a.inTotal) || Math.abs(b.changeNs) - Math.abs(a.changeNs);

function measurementWarnings({ before: { first: a, all }, after }: Pair): string[] {
  const b = after.first;
  if (!a.samples || !b.samples) return [];
  const clocks = all.length + after.all.length > 2 ? [] : clockWarnings(a.samples, b.samples);
  return [...mismatch('cache', a.cache!, b.cache!), ...clocks].map((text) => `${b.name}: ${text}`);
}

/** Each side has at least one input. They are all traces that have GPU time, or all measurements. */
export function diffInputs(befores: DiffInput[], afters: DiffInput[], options: DiffOptions): Diff {
  const inputs = [...befores, ...afters];
  const { thresholdPercent, scope = chooseScope(inputs) } = options;
  const add = createAdder(inputs, scope);
  const [before, after] = [befores, afters].map((side) => new Side(side, scope, (input) => add(input).ns));

  const pairing = pairRows(before, after);
  const { pairs, added, missing } = pairing;
  // A row with a single run in a single input gets no verdict, and so cannot get a wrong one.
  const tests = pairs.filter(({ after }) => inputs.length > 2 || after.first.timed > 1).length || 1;
  const paired = pairs.map((pair) => changeOfPair(pair, scope, thresholdPercent, tests));
  const changes = [
    ...paired,
    ...added.map((row) => loneChange(row, 'new', scope)),
    ...missing.map((row) => loneChange(row, 'missing', scope)),
  ];
  changes.push(...restOf(changes, before, after));
  changes.sort(bySize);
  const total = totalOf([before, after], add, changes, scope, thresholdPercent);

  // A kernel that only took another's place may do something else, so it counts only through the total.
  const [worst] = [total, ...paired.filter((_, i) => !isGuess(pairs[i]))].sort(bySeriousness);
  const singleRuns = worst.verdict === 'slower' ? undefined : judgeSingleRuns(before, after, scope);
  const evidence = commonWork(pairing);
  const refusal =
    whyUntrusted(inputs, scope) ??
    whyMixed(befores) ??
    whyMixed(afters) ??
    whyUnmeasured(inputs) ??
    (evidence === 'none' ? NOTHING_IN_COMMON : singleRuns?.refusal);
  if (refusal) Object.assign(total, { verdict: 'unclear', cause: undefined, message: '' });
  const mayBeUnrelated = evidence === 'hint' && before.facts.commands.join() !== after.facts.commands.join();
  const onlyIn = (side: Side, other: Side): LoneRow[] =>
    [...side.rows.values()]
      .filter(({ key }) => !other.rows.has(key))
      .map((row) => ({ name: row.first.name, kind: row.first.kind, ...figuresOf(row, scope) }));
  const parts = { before: befores[0].trace?.part, after: afters[0].trace?.part };
  return {
    verdict: refusal ? 'unclear' : worst.verdict!,
    thresholdPercent,
    total,
    changes,
    rows: changes.filter(({ verdict, pairedBy }) => verdict && !pairedBy).sort(bySeriousness),
    added: onlyIn(after, before),
    missing: onlyIn(before, after),
    sides: { before: before.facts, after: after.facts },
    warnings: [
      ...(mayBeUnrelated ? [LITTLE_IN_COMMON] : []),
      ...(singleRuns?.warnings ?? []),
      ...conditionWarnings(befores, afters, scope),
      ...(differInTimestamps(before, after) ? [OTHER_TIMESTAMPS] : []),
      ...pairs.flatMap(measurementWarnings),
    ],
    refusal,
    ...((parts.before ?? parts.after) && { parts }),
  };
}
