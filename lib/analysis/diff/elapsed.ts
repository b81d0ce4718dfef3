// Judges the time that passed, which also grows if only the host has become slower.

import { type Cause, CAUSES } from '../../query/gaps/causes';
import { mean } from '../../stats/estimate';
import { noVerdict } from '../../stats/verdict';
import { sum } from '../../util/sum';
import type { Basis, DiffInput } from './input';
import { compareSums, trimmed } from './sum-ratio';
import type { Elapsed } from './types';

/** The host's times follow the load of the machine far more than the GPU's do. */
const MIN_THRESHOLD_PERCENT = 5;
/** A whole program that changes by less than this may only have been scheduled in another way. */
const MIN_CHANGE_NS = 2e6;

type Times = Partial<Record<Cause | 'outside', number>>;

const totalOf = (times: Times): number => sum(Object.values(times));

function timesOf({ trace }: DiffInput, of: Elapsed['of']): Times {
  const { tracer, ...own } = trace!.elapsed![of === 'frame' ? 'frame' : 'program'];
  return of === 'command' ? { ...own, outside: Math.max(0, trace!.commandNs! - totalOf(own) - tracer) } : own;
}

function judge(sides: DiffInput[][], of: Elapsed['of'], thresholdPercent: number, tests: number): Elapsed {
  const times = sides.map((side) => side.map((input) => timesOf(input, of)));
  const [before, after] = times.map((side) => side.map((each) => ({ ns: totalOf(each), terms: [] })));
  const result = compareSums(before, after, { thresholdPercent, tests, needsRepeats: false });
  // One run has no error of its own, so it shows nothing of how runs differ.
  if (before.length < 2) Object.assign(result, noVerdict(result.ratio));
  const changeNs = result.afterNs - result.beforeNs;
  if (of !== 'frame' && Math.abs(changeNs) < MIN_CHANGE_NS && result.verdict !== 'same')
    result.verdict = 'unclear';
  const causes = [...CAUSES, 'outside' as const]
    .map((cause) => {
      const [beforeNs, afterNs] = times.map((side) =>
        mean(trimmed(side, totalOf).map((each) => each[cause] ?? 0)),
      );
      return { cause, beforeNs, afterNs };
    })
    .filter(({ beforeNs, afterNs }) => beforeNs + afterNs > 0)
    .sort((a, b) => Math.sign(changeNs) * (b.afterNs - b.beforeNs - (a.afterNs - a.beforeNs)));
  const hasChanged = result.verdict === 'slower' || result.verdict === 'faster';
  return { of, thresholdPercent, ...result, changeNs, ...(hasChanged && { cause: causes[0].cause }), causes };
}

/** Undefined unless the inputs were read with their elapsed times. */
export function elapsedOf(
  before: DiffInput[],
  after: DiffInput[],
  per: Basis,
  thresholdPercent: number,
): Elapsed | undefined {
  const traces = [...before, ...after].map(({ trace }) => trace);
  if (!traces.every((trace) => trace?.elapsed)) return undefined;
  const hasCommands = per === 'program' && traces.every((trace) => trace!.commandNs !== undefined);
  const judgeOne = (of: Elapsed['of']): Elapsed =>
    judge([before, after], of, Math.max(thresholdPercent, MIN_THRESHOLD_PERCENT), hasCommands ? 2 : 1);
  const inner = judgeOne(per === 'frame' ? 'frame' : 'work');
  if (!hasCommands) return inner;
  // The whole command decides if it can, since time may only have moved into or out of the start. The work's own time
  // is free of the start's noise, so it shows smaller changes.
  const whole = judgeOne('command');
  return whole.cause || !inner.cause ? whole : inner;
}
