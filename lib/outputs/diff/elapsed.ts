import type { Diff, Elapsed } from '../../analysis/diff/types';
import { CAUSE_NAMES } from '../../query/gaps/causes';
import { formatDuration } from '../../util/text';
import { formatRatio } from './cells';

const SUBJECTS = {
  command: 'The whole command',
  work: 'The time from the first submit to the last completion',
  frame: 'The time between frames',
};

const NAMES = {
  ...CAUSE_NAMES,
  outside: 'the time before the first submit and after the last completion',
  unknown: 'time on the host that the trace does not explain',
};

/** A further cause is named if it made this share of the change. */
const NOTABLE_SHARE = 0.2;

const fromTo = ({ beforeNs, afterNs }: Pick<Elapsed, 'beforeNs' | 'afterNs'>): string =>
  `${formatDuration(beforeNs)} → ${formatDuration(afterNs)}`;

/** The verdict on the time that passed, and what changed. */
export function elapsedLines({ elapsed }: Diff): string[] {
  if (!elapsed) return [];
  const { of, verdict, ratio, interval, thresholdPercent, changeNs, cause, causes } = elapsed;
  const range = interval[1] < 100 * ratio ? interval.map(formatRatio).join(' to ') : 'too few runs';
  const outcome = verdict === 'same' ? 'the same' : verdict;
  const sentence = `${SUBJECTS[of]} is ${outcome}, at a threshold of ${thresholdPercent}%: ${fromTo(elapsed)}, ${formatRatio(ratio)} (${range}).`;
  if (!cause) return [sentence];
  const named = causes.filter(
    (each, i) => i === 0 || (each.afterNs - each.beforeNs) / changeNs >= NOTABLE_SHARE,
  );
  const list = named.map((each) => `${NAMES[each.cause]}, ${fromTo(each)}`).join('; ');
  return [sentence, `What ${changeNs > 0 ? 'grew' : 'shrank'} most: ${list}.`];
}
