// The first row of a diff: all GPU time.

import { clockSlack } from '../../stats/verdict';
import type { Basis } from './input';
import type { Side } from './side';
import { compareSums } from './sum-ratio';
import { timestampSlack } from './timestamp-slack';
import type { Change, Total } from './types';

/** The factors by which something else than the work may have moved the ratio of the totals down and up. */
function slackOf(before: Side, after: Side): number[] {
  const ofTimestamps = timestampSlack(before, after);
  if (ofTimestamps) return ofTimestamps;
  // The spread among several files includes that of the GPU's clock.
  if (before.inputs.length + after.inputs.length > 2) return [1, 1];
  let [down, up] = [1, 1];
  for (const [key, { first }] of before.rows) {
    const samples = after.rows.get(key)?.first.samples;
    if (!samples) continue;
    const [low, high] = clockSlack(first.samples!, samples);
    [down, up] = [Math.min(down, low), Math.max(up, high)];
  }
  return [down, up];
}

function describe({ name, formerName, cause, verdict }: Change): string {
  if (cause === 'new' || cause === 'missing') return `${name} is ${cause}`;
  if (!verdict) return 'the time outside the rows';
  return `${cause ?? 'the time of each run'} of ${name}${formerName === undefined ? '' : `, which was ${formerName}`}`;
}

/** Names the row that moves the total most. `changes` are sorted. */
function explain(changeNs: number, changes: Change[]): Pick<Total, 'cause' | 'message'> {
  const top = changes.find((change) => change.inTotal && change.changeNs * changeNs > 0);
  if (!top) return { message: '' };
  const share = top.changeNs / changeNs;
  return { cause: top.cause, message: describe(top) + (share < 0.8 ? ', and more' : '') };
}

export function totalOf(
  before: Side,
  after: Side,
  changes: Change[],
  per: Basis,
  thresholdPercent: number,
): Total {
  const test = { thresholdPercent, tests: 1, needsRepeats: false, slack: slackOf(before, after) };
  const { beforeNs, afterNs, ...verdict } = compareSums(before.sums, after.sums, test);
  const changeNs = afterNs - beforeNs;
  const hasChanged = verdict.verdict === 'slower' || verdict.verdict === 'faster';
  return {
    per: before.inputs[0].trace ? per : 'iteration',
    beforeNs,
    afterNs,
    changeNs,
    ...verdict,
    ...(hasChanged ? explain(changeNs, changes) : { message: '' }),
  };
}
