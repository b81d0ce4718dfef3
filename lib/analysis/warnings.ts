// What the reader of any output must know of a trace: what it lacks, why it is empty, and what is estimated.

import { explainDrop } from '../decode/drop-reasons';
import { DropReason } from '../format/records';
import type { Reading } from '../query/reading';
import type { Sampling } from '../query/shares';
import { formatCount, formatDuration } from '../util/text';
import { NO_DEVICE, whyEmpty } from './empty-trace';

/** A warning says why if the estimates add up to this many times the submissions' time. */
const NOTABLE_EXCESS = 1.25;

const LIMITED = 'To limit the overhead,';

const DRAWS_APART =
  "A draw's time is an estimate, because timing it splits its pass. Draws were timed in a sample of the frames, " +
  'with the cost of that taken off, and the measured time of every other pass is shared out by those proportions. Passes and ' +
  'frames take their times only from the other frames. Start times are estimates too.';

/** Most traces of some sort have such a warning, and there is nothing to do about it. */
export const isRoutine = (warning: string): boolean =>
  warning.startsWith(LIMITED) || warning === DRAWS_APART || warning === explainDrop(DropReason.OnlyPasses);

function limitWarnings({ count, timed = count, passedNs, workNs, unexplainedNs }: Sampling): string[] {
  const estimated =
    `${LIMITED} ${formatCount(timed)} of ${formatCount(count)} dispatches, copies and passes were timed. ` +
    "A report's table counts them all, and marks its estimates with a ~. Timelines, lists of zones, and findings " +
    'about single kernels have only the timed ones.';
  const unexplained =
    `The estimates leave ${formatDuration(unexplainedNs)} of the submissions' ${formatDuration(passedNs)} unexplained, so ` +
    'some slow runs were probably not timed. The intervals allow for that. Trace for longer, or raise the overhead.';
  const excess =
    `The estimates add up to ${formatDuration(workNs)}, where the submissions took ${formatDuration(passedNs)}. A timed ` +
    'run includes its timestamp and overlaps no other, so go by the shares and not by the totals.';
  if (unexplainedNs > 0) return [estimated, unexplained];
  return workNs > NOTABLE_EXCESS * passedNs ? [estimated, excess] : [estimated];
}

function estimateWarnings({ shares, processes }: Reading): string[] {
  const sampling = shares.sampling();
  if (sampling.timed === undefined) return [];
  const areApart = processes.flatMap(({ devices }) =>
    devices.map(({ timesOnlyDurations }) => timesOnlyDurations),
  );
  return [
    ...(areApart.some(Boolean) ? [DRAWS_APART] : []),
    ...(areApart.every(Boolean) ? [] : limitWarnings(sampling)),
  ];
}

/** Explains why a reading had no timed zones, unless the trace's own warnings do. */
export function whyNoZonesIn({ part, dropped, warnings, processes }: Reading): string[] {
  if (part) return [part.whyEmpty()!];
  if (dropped > 0) return [];
  const users = processes.filter(({ devices }) => devices.length > 0);
  if (users.length > 0) return [whyEmpty(users)];
  // If the record of a device was damaged, or the device could not be traced, a warning says so already.
  return warnings.size > 0 ? [] : [NO_DEVICE];
}

export function noMatch(filter: string): string {
  return `No zone's name contains "${filter}", nor does any entry point. The filter is case-sensitive.`;
}

/** Call it after the last batch. `unmatchedFilter` is the text that was looked for, if it has left no zone. */
export function warningsOf(reading: Reading, unmatchedFilter = ''): string[] {
  const isEmpty = reading.timedZones === 0;
  return [
    ...reading.warnings,
    ...(isEmpty ? whyNoZonesIn(reading) : []),
    ...estimateWarnings(reading),
    ...(unmatchedFilter !== '' && !isEmpty ? [noMatch(unmatchedFilter)] : []),
  ];
}
