// The report's data, unpacked. A span is known by its index in the arrays of `Spans`.

import { CAUSES } from '../../../query/gaps/causes';
import { firstIndex } from '../../../util/first-index';
import type { ReportData, SpanType } from '../data';

/** Stands for no span, no row and so on, wherever an index is expected. */
export const NONE = -1;

/** An array for each field of StoredSpan. They hold the spans of one row after the other. */
export class Spans {
  readonly startNs: Float64Array;
  readonly endNs: Float64Array;
  readonly type: Uint32Array;
  readonly count: Uint32Array;
  readonly idleNs: Float64Array;
  readonly othersNs: Float64Array;
  readonly labelsNs: Float64Array;
  readonly overlapNs: Float64Array;
  /** An array for each of the report's measures. */
  readonly measures: Float64Array[];
  /** For gaps, an array for each of `CAUSES`. */
  readonly causesNs: Float64Array[];
  readonly timestampNs: Float64Array;
  readonly hasNetTime: Uint8Array;
  readonly frame: Uint32Array;
  /** A prefix sum: element i is the time that the spans before span i cover. It has one more element than the others. */
  readonly coveredNs: Float64Array;

  constructor(
    readonly length: number,
    measures: number,
  ) {
    const times = (): Float64Array => new Float64Array(length);
    [this.startNs, this.endNs, this.idleNs] = [times(), times(), times()];
    [this.othersNs, this.labelsNs, this.timestampNs] = [times(), times(), times()];
    this.overlapNs = times();
    this.measures = Array.from({ length: measures }, times);
    this.causesNs = CAUSES.map(times);
    this.type = new Uint32Array(length);
    this.count = new Uint32Array(length);
    this.frame = new Uint32Array(length);
    this.hasNetTime = new Uint8Array(length);
    this.coveredNs = new Float64Array(length + 1);
  }

  durationNs(span: number): number {
    return this.endNs[span] - this.startNs[span];
  }

  busyNs(span: number): number {
    return this.durationNs(span) - this.idleNs[span];
  }

  selfNs(span: number): number {
    return this.busyNs(span) - this.othersNs[span];
  }
}

/** One row of the timeline: the spans from `from` up to `to`, which are in time order and do not overlap. */
export interface SpanRow {
  readonly track: number;
  readonly from: number;
  readonly to: number;
}

export interface Report extends ReportData {
  readonly spans: Spans;
  /** The rows of all tracks, in the order of `tracks`. None is empty. */
  readonly spanRows: readonly SpanRow[];
  /** `spanRows`, divided by track. */
  readonly rowsOfTrack: readonly (readonly SpanRow[])[];
}

export interface Range {
  readonly startNs: number;
  readonly endNs: number;
}

export function typeOf({ spanTypes, spans }: Report, span: number): SpanType {
  return spanTypes[spans.type[span]];
}

export function rangeOf({ spans }: Report, span: number): Range {
  return { startNs: spans.startNs[span], endNs: spans.endNs[span] };
}

/** The index in `spanRows` of the row that holds a span. */
export function spanRowIndexOf({ spanRows }: Report, span: number): number {
  return firstIndex(spanRows.length, (i) => spanRows[i].to > span);
}

export function trackOf(report: Report, span: number): number {
  return report.spanRows[spanRowIndexOf(report, span)].track;
}

/** Finds the span that contains `timeNs`, or else the closest one. */
export function nearestSpan(
  { spans }: Report,
  { from, to }: SpanRow,
  timeNs: number,
): { span: number; distanceNs: number } {
  const after = firstIndex(to, (i) => spans.endNs[i] >= timeNs, from);
  const toAfter = after < to ? Math.max(0, spans.startNs[after] - timeNs) : Infinity;
  const toBefore = after > from ? timeNs - spans.endNs[after - 1] : Infinity;
  return { span: toBefore < toAfter ? after - 1 : after, distanceNs: Math.min(toBefore, toAfter) };
}

/** The spans of a row that touch a range. */
export function spansTouching(
  { spans }: Report,
  { from, to }: SpanRow,
  range: Range,
): { from: number; to: number } {
  return {
    from: firstIndex(to, (i) => spans.endNs[i] >= range.startNs, from),
    to: firstIndex(to, (i) => spans.startNs[i] > range.endNs, from),
  };
}
