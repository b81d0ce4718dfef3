// The empty stretches of a queue, and what they went to.

import { type Place, SpanRole } from '../data';
import { NONE, nearestSpan, type Range, type Report, type SpanRow, spansTouching } from './model';

/** The row that has the times in which all the queues of a process were idle. */
function idleRowOf({ tracks, rowsOfTrack }: Report, process: number): SpanRow | undefined {
  return rowsOfTrack[
    tracks.findIndex((each) => each.process === process && each.role === SpanRole.Idle)
  ]?.[0];
}

/** The stretch without work around a moment on a queue. Returns undefined if the queue is busy then, or it cannot tell. */
export function gapAt(report: Report, track: number, timeNs: number): Place | undefined {
  const { spans } = report;
  if (report.tracks[track].role !== SpanRole.Gpu) return undefined;
  // What looks empty may hold zones that the filter has left out.
  if (report.lacks.filtered) {
    const row = idleRowOf(report, report.tracks[track].process);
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

export interface IdleTime {
  readonly idleNs: number;
  /** The span of the idle track that makes most of it, or NONE. */
  readonly span: number;
}

/** The time in a range in which all of a process's queues were idle. It is undefined if the report does not say. */
export function idleTimeIn(report: Report, process: number, range: Range): IdleTime | undefined {
  const { spans } = report;
  const row = idleRowOf(report, process);
  if (!row) return undefined;
  const { from, to } = spansTouching(report, row, range);
  let [largest, largestNs, idleNs] = [NONE, 0, 0];
  for (let span = from; span < to; span++) {
    const ns = Math.min(spans.endNs[span], range.endNs) - Math.max(spans.startNs[span], range.startNs);
    if (ns > 0 && spans.count[span] > 1) return undefined;
    idleNs += ns;
    if (ns > largestNs) [largest, largestNs] = [span, ns];
  }
  return { idleNs, span: largest };
}
