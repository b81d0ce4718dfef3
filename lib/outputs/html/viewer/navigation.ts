// Where each link of the page leads. Unless it says otherwise, an exported function is one step in the
// browser's history.

import { type Place, SpanRole } from '../data';
import { NONE, type Range, rangeOf, type Report, spansTouching, trackOf, typeOf } from './model';
import { frameFacts } from './scope';
import type { FrameRef, State } from './state';
import type { Store } from './store';

export const WHOLE_TRACE = { range: undefined, frame: undefined };
export const NO_ROW = { row: NONE, highlight: false, bar: NONE };
export const NO_SELECTION = { span: NONE, gap: undefined, strip: undefined };

/** Selects a span and its row. It leaves the view and the history alone. */
export function selectSpan(store: Store, span: number): void {
  const { state, ids, matches } = store;
  const id = span === NONE ? NONE : ids.ofSpan(span);
  const hasRow =
    span !== NONE && store.report.spans.count[span] === 1 && store.rows.some((row) => row.id === id);
  const row = matches?.has(span) && state.highlight ? {} : { ...NO_ROW, row: hasRow ? id : state.row };
  store.update({ ...row, ...NO_SELECTION, span });
}

/** Selects a span, and brings it into view at a useful size. It leaves the row alone. */
export function visit(store: Store, span: number): void {
  store.update({ ...NO_SELECTION, span });
  if (span !== NONE) store.view.focus(rangeOf(store.report, span));
}

/** The one with the least `costOf`, or NONE. */
export function best(spans: Iterable<number>, costOf: (span: number) => number): number {
  let [found, least] = [NONE, Infinity];
  for (const span of spans) {
    const cost = costOf(span);
    if (cost < least) [found, least] = [span, cost];
  }
  return found;
}

/** The zone that is at a place and in a row of the grouping `by`, or else the innermost span that holds it, such as a merged block. */
export function spanAt(report: Report, by: number, row: number, place: Place): number {
  const { spans } = report;
  const holding = report.rowsOfTrack[place.track].flatMap((spanRow) => {
    const { from, to } = spansTouching(report, spanRow, place);
    const all = Array.from({ length: to - from }, (_, i) => from + i);
    return all.filter((span) => spans.startNs[span] <= place.startNs && spans.endNs[span] >= place.endNs);
  });
  return (
    holding.findLast((span) => typeOf(report, span).rows[by] === row) ??
    holding.findLast((span) => spans.count[span] > 1) ??
    holding.at(-1) ??
    NONE
  );
}

/** Which zone of a row to go to: the longest, or the one whose time is closest to a number. */
export type Run = 'longest' | number;

export function visitRow(store: Store, id: number, run: Run): void {
  store.update({ row: id, highlight: true, bar: NONE });
  const { ids, report } = store;
  const longest = store.rows.find((row) => row.id === id)?.longest;
  const all = store.matches!.spans;
  if (longest && (run === 'longest' || all.length === 0))
    return visit(store, spanAt(report, ids.by, id, longest));
  const costOf = (span: number): number =>
    run === 'longest' ? -ids.timeNs(span) : Math.abs(ids.timeNs(span) - run);
  visit(store, best(all, costOf));
}

export function showRow(store: Store, id: number, run: Run): void {
  store.navigate(() => visitRow(store, id, run));
}

export function showBar(store: Store, id: number, bar: number): void {
  store.navigate(() => {
    store.update({ row: id, highlight: true, bar });
    visit(store, store.matches!.next(NONE, 1));
  });
}

/** Opens the table on a row of the whole trace, in any grouping. With a `run`, the timeline goes to that too. */
export function showInTable(store: Store, by: number, row: number, run?: Run): void {
  store.navigate(() => {
    store.update({ tab: 'table', by, search: '', ...NO_ROW, row });
    if (!store.rows.some(({ id }) => id === row)) store.update(WHOLE_TRACE);
    if (run !== undefined) visitRow(store, row, run);
  });
  store.reveal('row');
}

export function groupBy(store: Store, by: number): void {
  store.navigate(() => {
    store.update({ by, ...NO_ROW });
    if (store.state.span !== NONE) selectSpan(store, store.state.span);
  });
}

/** Zooms the flame graph to a node. If that stands for zones, the timeline goes to the longest of them. The table keeps its grouping and its range or frame. */
export function showFlameNode(store: Store, node: number): void {
  const { row = NONE, longest } = store.report.flames[store.state.flame].nodes[node] ?? {};
  store.navigate(() => {
    store.update({ node, slice: undefined, highlight: false, bar: NONE });
    if (row === NONE || !longest) return;
    selectSpan(store, spanAt(store.report, 0, row, longest));
    visit(store, store.state.span);
  });
}

export function showSpan(store: Store, span: number): void {
  store.navigate(() => visit(store, span));
}

export function showAll(store: Store): void {
  store.navigate(() => store.view.showAll());
}

export function frameOfSpan(report: Report, span: number): FrameRef | undefined {
  if (span === NONE || typeOf(report, span).role !== SpanRole.Frame || report.spans.count[span] > 1)
    return undefined;
  return { process: report.tracks[trackOf(report, span)].process, frame: report.spans.frame[span] };
}

/** The change of state that makes the table that of a frame. */
export function frameState(report: Report, frame: FrameRef): Partial<State> {
  return {
    ...NO_ROW,
    tab: 'table',
    frame,
    range: undefined,
    ...NO_SELECTION,
    span: frameFacts(report, frame)?.span ?? NONE,
  };
}

/** It leaves the history alone. */
export function visitFrame(store: Store, frame: FrameRef): void {
  store.update(frameState(store.report, frame));
  if (store.scope) store.view.fit(store.scope.range);
}

export function showFrame(store: Store, frame: FrameRef): void {
  store.navigate(() => visitFrame(store, frame));
}

export function measure(store: Store, { startNs, endNs }: Range): void {
  const range = { startNs: Math.round(startNs), endNs: Math.round(endNs) };
  store.go({ tab: 'table', range, frame: undefined, highlight: false, bar: NONE });
}

export function showWholeTrace(store: Store): void {
  store.go({ ...WHOLE_TRACE, bar: NONE });
}
