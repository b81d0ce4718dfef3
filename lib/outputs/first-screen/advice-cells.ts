// The words of the first screen, which are the same in a terminal and in the HTML report.

import type { Advice } from '../../analysis/advice/types';
import type { Report } from '../../analysis/report';
import { describeLine } from '../../model/place-names';
import { type Cause, CAUSE_NAMES, CAUSES, SAMPLED_CAUSES } from '../../query/gaps/causes';
import { formatBytes, formatDuration, formatPercent, shortName } from '../../util/text';

const MIN_SHARE_IN_HEADLINE = 0.02;
const SHORT_NAMES: Partial<Record<Cause, string>> = {
  gpu: 'GPU',
  untimed: 'untimed work',
  display: 'display',
  recording: 'recording',
  waiting: 'waiting',
};

/** As in ["3.11 s", "GPU 59%", "compiling 22%"], the largest cause first. It is empty if the trace has no verdict. */
export function headlineCells({ findings }: Pick<Report, 'findings'>): string[] {
  const causes = findings.find((finding) => finding.type === 'causes');
  if (!causes) return [];
  const { spanNs, timesNs } = causes;
  const shown = CAUSES.filter((cause) => cause === 'gpu' || timesNs[cause] >= MIN_SHARE_IN_HEADLINE * spanNs);
  const cellOf = (cause: Cause): string =>
    `${SHORT_NAMES[cause] ?? CAUSE_NAMES[cause]} ${SAMPLED_CAUSES.includes(cause) ? '~' : ''}${formatPercent(timesNs[cause] / spanNs)}`;
  return [formatDuration(spanNs), ...shown.sort((a, b) => timesNs[b] - timesNs[a]).map(cellOf)];
}

/** As in "up to 1.40 s", or "160 MiB" for what has no time. */
export function gainText({ gainNs, atMost, estimated, bytes }: Advice): string {
  if (gainNs === undefined) return bytes === undefined ? '' : formatBytes(bytes);
  return (atMost ? 'up to ' : '') + (estimated ? '~' : '') + formatDuration(gainNs);
}

/** The message, with the bytes if the gain does not show them. */
export function messageText({ message, gainNs, bytes }: Advice): string {
  return gainNs !== undefined && bytes !== undefined ? `${message}, ${formatBytes(bytes)} in vain` : message;
}

/** As in "app.mjs:12". Without a line of the program, it is the library. */
export function placeText({ file, line = 0, column, library = '' }: Advice): string {
  return file === undefined ? shortName(library) : describeLine({ file, line, column });
}
