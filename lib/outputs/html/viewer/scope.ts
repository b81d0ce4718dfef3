// Finds the spans of a range or a frame, which the table then counts in place of the whole trace.

import { isNamedScope, kindNamed } from '../../../model/kinds';
import { firstIndex } from '../../../util/first-index';
import { SpanRole } from '../data';
import { NONE, type Range, rangeOf, type Report, type SpanRow, spansTouching, typeOf } from './model';
import type { FrameRef, State } from './state';

export interface TableScope {
  /** The time that it covers. That of a frame includes its work, which may run after the frame has ended. */
  readonly range: Range;
  /** In ascending order. None of them is a merged block. */
  readonly spans: Uint32Array;
  /** How many zones are left out because they reach beyond it, and because they are merged into blocks. */
  readonly crossing: number;
  readonly merged: number;
  /** How many of the host's calls and promises are left out because they reach beyond it. */
  readonly crossingCalls: number;
}

export interface FrameFacts extends Range {
  /** The frame's GPU time. Undefined if that is unknown, or if the report kept only the slowest frames. */
  readonly gpuNs: number | undefined;
  /** NONE if it is merged into a block. */
  readonly span: number;
}

/** Returns undefined if the report has nothing of that frame. */
export function frameFacts(report: Report, { process, frame }: FrameRef): FrameFacts | undefined {
  const { spans } = report;
  const { numbers, startsNs, intervalsNs, gpuNs } = report.frames.find((each) => each.process === process)!;
  const [{ from, to }] =
    report.rowsOfTrack[
      report.tracks.findIndex((each) => each.process === process && each.role === SpanRole.Frame)
    ];
  const found = spans.frame.subarray(from, to).indexOf(frame);
  const span = found === NONE ? NONE : from + found;
  const i = firstIndex(numbers.length, (each) => numbers[each] >= frame);
  if (numbers[i] === frame)
    return { startNs: startsNs[i], endNs: startsNs[i] + intervalsNs[i], gpuNs: gpuNs?.[i], span };
  return span === NONE ? undefined : { ...rangeOf(report, span), gpuNs: undefined, span };
}

/** Of the spans of `rows` that touch the range, it keeps those that lie wholly inside it. It ignores those for which `belongs` is false. */
function collect(
  report: Report,
  rows: readonly SpanRow[],
  rangeFor: (isGpu: boolean) => Range,
  belongs: (span: number, isGpu: boolean) => boolean,
): Omit<TableScope, 'range'> {
  const { spans } = report;
  const inside: number[] = [];
  let [crossing, merged, crossingCalls] = [0, 0, 0];
  for (const row of rows) {
    const { role } = report.tracks[row.track];
    const isGpu = role === SpanRole.Gpu;
    const range = rangeFor(isGpu);
    const { from, to } = spansTouching(report, row, range);
    for (let span = from; span < to; span++) {
      const [startNs, endNs] = [spans.startNs[span], spans.endNs[span]];
      const isInside = startNs >= range.startNs && endNs <= range.endNs;
      if (!isInside && (endNs === range.startNs || startNs === range.endNs)) continue;
      if (spans.count[span] > 1) merged += isGpu ? spans.count[span] : 0;
      else if (!belongs(span, isGpu)) continue;
      else if (isInside) inside.push(span);
      else if (isGpu) crossing++;
      else if (role === SpanRole.Call || role === SpanRole.Promise) crossingCalls++;
    }
  }
  return { spans: Uint32Array.from(inside), crossing, merged, crossingCalls };
}

/** When the work that was submitted in a frame ran. Zones and labels may last far longer, so they count only if there is nothing else. */
function workOfFrame(report: Report, rows: readonly SpanRow[], frame: number): Range | undefined {
  const { spans } = report;
  const own: number[] = [];
  for (const { track, from, to } of rows) {
    if (report.tracks[track].role !== SpanRole.Gpu) continue;
    for (let span = from; span < to; span++) if (spans.frame[span] === frame) own.push(span);
  }
  const work = own.filter((span) => !isNamedScope(kindNamed(typeOf(report, span).kind)));
  return own.length === 0
    ? undefined
    : (work.length > 0 ? work : own).map((span) => rangeOf(report, span)).reduce(union);
}

export function union(a: Range, b: Range): Range {
  return { startNs: Math.min(a.startNs, b.startNs), endNs: Math.max(a.endNs, b.endNs) };
}

export function scopeOf(report: Report, { range, frame }: State): TableScope | undefined {
  if (range)
    return {
      range,
      ...collect(
        report,
        report.spanRows,
        () => range,
        () => true,
      ),
    };
  const facts = frame && frameFacts(report, frame);
  if (!facts) return undefined;
  const rows = report.spanRows.filter(({ track }) => report.tracks[track].process === frame.process);
  const work = workOfFrame(report, rows, frame.frame) ?? facts;
  const belongs = (span: number, isGpu: boolean): boolean =>
    !isGpu || report.spans.frame[span] === frame.frame;
  return { range: union(facts, work), ...collect(report, rows, (isGpu) => (isGpu ? work : facts), belongs) };
}
