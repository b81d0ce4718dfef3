// Follows the links of the advice and the findings, which are about the whole trace.

import { SpanRole, type Target } from '../data';
import { idleTimeIn } from './gaps';
import { selectSpans } from './matches';
import { NONE, rangeOf, trackOf } from './model';
import { best, NO_ROW, NO_SELECTION, spanAt, visit, visitFrame, visitRow, WHOLE_TRACE } from './navigation';
import { union } from './scope';
import type { Store } from './store';

/** Goes to the span of these types during which the GPU was idle for longest, or else to the longest. */
function visitSpans(store: Store, types: number[]): void {
  const { report } = store;
  const wanted = new Set(types);
  const spans = selectSpans(report, undefined, (span) => wanted.has(report.spans.type[span]));
  const idleNsOf = (span: number): number =>
    idleTimeIn(report, report.tracks[trackOf(report, span)].process, rangeOf(report, span))?.idleNs ?? 0;
  const found = best(spans, (span) => -idleNsOf(span) || 1 / (1 + report.spans.durationNs(span)));
  store.update({ by: 0 });
  store.update({
    row: store.ids.ofType[found === NONE ? types[0] : report.spans.type[found]],
    highlight: true,
  });
  // All of them may be merged into blocks.
  visit(store, found === NONE ? report.spans.type.findIndex((type) => wanted.has(type)) : found);
}

/** Shows all the work of one process. That of others may lie hours away. */
function showProcess({ report, view }: Store, process: number): void {
  const ranges = report.spanRows
    .filter(
      ({ track }) => report.tracks[track].process === process && report.tracks[track].role === SpanRole.Gpu,
    )
    .map(({ from, to }) => union(rangeOf(report, from), rangeOf(report, to - 1)));
  if (report.processes.length > 1 && ranges.length > 0) view.fit(ranges.reduce(union));
  else view.showAll();
}

function visitTarget(store: Store, target: Target): void {
  const { report, view } = store;
  switch (target.type) {
    case 'row':
      store.update({ tab: 'table', by: 0 });
      return visitRow(store, target.row, store.ids.rows[target.row].medianNs);
    case 'zone':
      store.update({ by: 0, row: target.row, highlight: true });
      return visit(store, spanAt(report, 0, target.row, target.place));
    case 'spans':
      return visitSpans(store, target.spanTypes);
    case 'gap':
      if (report.tracks[target.place.track].role === SpanRole.Idle)
        return visit(store, spanAt(report, 0, NONE, target.place));
      store.update({ gap: target.place });
      return view.focus(target.place);
    case 'frame':
      return visitFrame(store, { process: target.process, frame: target.frame });
    case 'track':
    case 'counter':
      store.update({ strip: { type: target.type, index: target.index } });
      return showProcess(
        store,
        (target.type === 'track' ? report.tracks : report.counters)[target.index].process,
      );
  }
}

/** It is one step in the browser's history. */
export function follow(store: Store, target: Target): void {
  store.navigate(() => {
    store.update({ search: '', ...NO_SELECTION, ...NO_ROW, ...WHOLE_TRACE });
    visitTarget(store, target);
  });
  store.reveal('timeline');
  if (target.type === 'row') store.reveal('row');
}
