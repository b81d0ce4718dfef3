// Where each link of the page leads. Unless it says otherwise, an exported function is one step in the
// browser's history.

import { liesInWork, type Place, SpanRole, type Target } from '../data';
import { idleTimeIn } from './gaps';
import { selectSpans } from './matches';
import { NONE, type Range, rangeOf, type Report, spansTouching, trackOf, typeOf } from './model';
import { frameFacts } from './scope';
import type { FrameRef, State } from './state';
import type { Store } from './store';
import type { ShownRow } from './table-rows';

const WHOLE_TRACE = { range: undefined, frame: undefined };
export const NO_ROW = { row: NONE, highlight: false, bar: NONE };

/** Selects a span and its row. It leaves the view and the history alone. */
export function selectSpan(store: Store, span: number): void {
  const { state, ids, matches } = store;
  const id = span === NONE ? NONE : ids.ofSpan(span);
  const hasRow =
    span !== NONE && store.report.spans.count[span] === 1 && store.rows.some((row) => row.id === id);
  const row = matches?.has(span) && state.highlight ? {} : { ...NO_ROW, row: hasRow ? id : state.row };
  store.update({ ...row, span, gap: undefined });
}

/** Selects a span, and brings it into view at a useful size. It leaves the row alone. */
function visit(store: Store, span: number): void {
  store.update({ span, gap: undefined });
  if (span !== NONE) store.view.focus(rangeOf(store.report, span));
}

/** The one with the least `costOf`, or NONE. */
function best(spans: Iterable<number>, costOf: (span: number) => number): number {
  let [found, least] = [NONE, Infinity];
  for (const span of spans) {
    const cost = costOf(span);
    if (cost < least) [found, least] = [span, cost];
  }
  return found;
}

/** The zone of a row that is at a place, or else the innermost span that holds it, such as a merged block. */
function spanAt({ report, ids }: Store, row: number, place: Place): number {
  const { spans } = report;
  const holding = report.rowsOfTrack[place.track].flatMap((spanRow) => {
    const { from, to } = spansTouching(report, spanRow, place);
    const all = Array.from({ length: to - from }, (_, i) => from + i);
    return all.filter((span) => spans.startNs[span] <= place.startNs && spans.endNs[span] >= place.endNs);
  });
  return (
    holding.findLast((span) => ids.ofSpan(span) === row) ??
    holding.findLast((span) => spans.count[span] > 1) ??
    holding.at(-1) ??
    NONE
  );
}

/** Which zone of a row to go to: the first, the longest, or the one whose time is closest to a number. */
export type Run = 'first' | 'longest' | number;

function visitRow(store: Store, id: number, run: Run): void {
  store.update({ row: id, highlight: true, bar: NONE });
  const { ids, report } = store;
  const longest = store.rows.find((row) => row.id === id)?.longest;
  const all = store.matches!.spans;
  if (longest && (run === 'longest' || all.length === 0)) return visit(store, spanAt(store, id, longest));
  const costOf = (span: number): number => {
    if (run === 'first') return report.spans.startNs[span];
    return run === 'longest' ? -ids.timeNs(span) : Math.abs(ids.timeNs(span) - run);
  };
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

/** Zooms the flame graph to a node. If that stands for zones, the timeline goes to the longest of them. */
export function showFlameNode(store: Store, node: number): void {
  const { row = NONE, longest } = store.report.flames[store.state.flame].nodes[node] ?? {};
  store.navigate(() => {
    store.update({ node, ...NO_ROW });
    if (row === NONE || !longest) return;
    store.update({ by: 0, ...WHOLE_TRACE, row });
    visit(store, spanAt(store, row, longest));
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
    gap: undefined,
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

/** The row in which a cause lies while the GPU is busy: the costliest work, the slowest first run, or the costliest copy. */
function busyRowOf({ rows }: Store, cause: string): ShownRow | undefined {
  const work = rows.filter(({ section }) => section === 0);
  if (cause === 'gpu') return work.at(0) ?? rows.at(0);
  if (cause === 'compile') return work.sort((a, b) => b.maxNs - b.medianNs - (a.maxNs - a.medianNs)).at(0);
  return cause === 'upload' || cause === 'readback' ? work.find(({ kind }) => kind === 'copy') : undefined;
}

function visitCause(store: Store, cause: string): void {
  const { causes, lacks } = store.report;
  const data = causes.find((each) => each.cause === cause)!;
  const row = liesInWork(data) && !lacks.filtered ? busyRowOf(store, cause) : undefined;
  if (row) visitRow(store, row.id, cause === 'gpu' ? row.medianNs : 'longest');
  else if (data.gap && cause !== 'gpu') visit(store, spanAt(store, NONE, data.gap));
  else store.view.showAll();
}

/** Goes to the run of a function during which the GPU was idle for longest. */
function visitFunction(store: Store, name: string): void {
  const { report } = store;
  const wanted = report.spanTypes.map((type) => type.role === SpanRole.Sample && type.name === name);
  const spans = selectSpans(report, undefined, (span) => wanted[report.spans.type[span]]);
  const idleNsOf = (span: number): number =>
    idleTimeIn(report, report.tracks[trackOf(report, span)].process, rangeOf(report, span))?.idleNs ?? 0;
  const found = best(spans, (span) => -idleNsOf(span));
  if (found === NONE) return store.update({ search: name });
  store.update({ row: store.ids.ofSpan(found), highlight: true });
  visit(store, found);
}

/** Follows a link of a finding. Findings are about the whole trace, by name. */
export function follow(store: Store, target: Target): void {
  if (target.type === 'frame') return showFrame(store, { process: target.process, frame: target.frame });
  store.navigate(() => {
    store.update({ by: 0, search: '', span: NONE, gap: undefined, ...NO_ROW, ...WHOLE_TRACE });
    switch (target.type) {
      case 'row':
        return visitRow(store, target.row, target.run);
      case 'cause':
        return visitCause(store, target.cause);
      case 'function':
        return visitFunction(store, target.name);
      case 'gap':
        store.update({ gap: target.place });
        return store.view.focus(target.place);
      case 'track':
      case 'counter':
        store.reveal(target);
        return store.view.showAll();
      case 'all':
        return store.view.showAll();
    }
  });
}
