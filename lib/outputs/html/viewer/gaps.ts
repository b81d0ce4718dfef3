// The empty stretches of a queue, and what they went to.

import { type Place, Role } from '../data';
import { NONE, nearestSpan, type Report, type SpanRow, spansTouching, typeOf } from './model';

/** The row that has the times in which all the queues of a track's process were idle. */
function idleRowOf({ tracks, rowsOfTrack }: Report, track: number): SpanRow | undefined {
  const { process } = tracks[track];
  return rowsOfTrack[tracks.findIndex((each) => each.process === process && each.role === Role.Idle)]?.[0];
}

/** The stretch without work around a moment on a queue. Returns undefined if the queue is busy then, or it cannot tell. */
export function gapAt(report: Report, track: number, timeNs: number): Place | undefined {
  const { spans } = report;
  if (report.tracks[track].role !== Role.Gpu) return undefined;
  // What looks empty may hold zones that the filter has left out.
  if (report.lacks.filtered) {
    const row = idleRowOf(report, track);
    const nearest = row && nearestSpan(report, row, timeNs);
    if (nearest?.distanceNs !== 0 || spans.count[nearest.span] > 1) return undefined;
    return { track, startNs: spans.startNs[nearest.span], endNs: spans.endNs[nearest.span] };
  }
  let [startNs, endNs] = [-Infinity, Infinity];
  for (const row of report.rowsOfTrack[track]) {
    const { from, to } = spansTouching(report, row, { startNs: timeNs, endNs: timeNs });
    // A zone around several submissions lasts through the gaps between them.
    if (from < to && (spans.idleNs[from] === 0 || spans.count[from] > 1)) return undefined;
    if (from > row.from) startNs = Math.max(startNs, spans.endNs[from - 1]);
    if (to < row.to) endNs = Math.min(endNs, spans.startNs[to]);
  }
  return Number.isFinite(endNs - startNs) ? { track, startNs, endNs } : undefined;
}

/**
 * The longest span of the idle track inside a queue's gap, or NONE. `idleNs` is the time in the gap in which the
 * process's other queues were idle too, or undefined if the trace does not say.
 */
export function explainGap(report: Report, gap: Place): { span: number; idleNs: number | undefined } {
  const { spans } = report;
  const row = idleRowOf(report, gap.track);
  if (!row) return { span: NONE, idleNs: undefined };
  const { from, to } = spansTouching(report, row, gap);
  let [longest, idleNs] = [NONE, 0];
  for (let span = from; span < to; span++) {
    if (spans.startNs[span] >= gap.endNs || spans.endNs[span] <= gap.startNs) continue;
    if (spans.count[span] > 1) return { span: NONE, idleNs: undefined };
    idleNs += spans.durationNs(span);
    if (longest === NONE || spans.durationNs(span) > spans.durationNs(longest)) longest = span;
  }
  return { span: longest, idleNs };
}

/** The gaps that have a main cause: the one in which it took most time or NONE, and its time in all of them. */
export function gapsOf(report: Report, cause: string): { longest: number; totalNs: number } {
  const { spans } = report;
  let [longest, totalNs] = [NONE, 0];
  for (const { track, from, to } of report.spanRows) {
    if (report.tracks[track].role !== Role.Idle) continue;
    for (let span = from; span < to; span++) {
      if (typeOf(report, span).kind !== cause) continue;
      totalNs += spans.selfNs(span);
      if (longest === NONE || spans.selfNs(span) > spans.selfNs(longest)) longest = span;
    }
  }
  return { longest, totalNs };
}
