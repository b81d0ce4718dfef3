// The keys of the timeline. They work wherever the focus is, unless the element that has it uses them itself.

import { NONE, nearestSpan, type Range, rangeOf, spanRowIndexOf } from './model';
import { frameOfSpan, frameState, measure, NO_ROW, selectSpan, showAll, showWholeTrace } from './navigation';
import { union } from './scope';
import type { Store } from './store';

const ZOOM_STEP = 1.5;
const PAN_SHARE = 0.15;

function selectedRange({ report, state: { span, gap } }: Store): Range | undefined {
  return span === NONE ? gap : rangeOf(report, span);
}

/** Zooms about the selection if that is in view, and else about the middle. */
export function zoom(store: Store, direction: 1 | -1): void {
  const { view } = store;
  const selected = selectedRange(store);
  const x = selected ? view.xOf((selected.startNs + selected.endNs) / 2) : -1;
  view.zoom(ZOOM_STEP ** direction, x >= 0 && x <= view.width ? x : view.width / 2);
}

export function fitSelection(store: Store): void {
  const range = selectedRange(store) ?? store.scope?.range;
  if (range) store.view.fit(range);
}

/** The first step to a match is one in the browser's history, and further steps replace it. */
export function stepThroughMatches(store: Store, step: 1 | -1): void {
  const span = store.matches?.next(store.state.span, step) ?? NONE;
  if (span === NONE) return;
  const goThere = (): void => {
    selectSpan(store, span);
    store.view.focus(rangeOf(store.report, span));
  };
  if (store.matches!.has(store.state.span)) goThere();
  else store.navigate(goThere);
}

/** The neighbour of the selected span. If none is selected, it is the one at the top left of the view. */
function neighbour({ report, state: { span }, view }: Store, rows: number, spans: number): number {
  const { spanRows } = report;
  if (spanRows.length === 0) return NONE;
  if (span === NONE) return nearestSpan(report, spanRows[0], view.fromNs).span;
  const index = spanRowIndexOf(report, span);
  const { from, to } = spanRows[index];
  if (rows === 0) return Math.min(Math.max(span + spans, from), to - 1);
  const { startNs, endNs } = rangeOf(report, span);
  const middleNs = (Math.max(startNs, view.fromNs) + Math.min(endNs, view.range.endNs)) / 2;
  return spanRows[index + rows] ? nearestSpan(report, spanRows[index + rows], middleNs).span : span;
}

function move(store: Store, rows: number, spans: number, extendsRange: boolean): void {
  const { report, state } = store;
  const before = state.range ?? selectedRange(store);
  const span = neighbour(store, rows, spans);
  if (span === NONE) return;
  const range = rangeOf(report, span);
  const frame = state.frame && frameOfSpan(report, span);
  if (extendsRange) store.update({ range: union(range, before ?? range), frame: undefined, bar: NONE });
  else if (frame) store.update(frameState(report, frame));
  selectSpan(store, span);
  store.view.bringIn(range);
}

/** Each press takes back one choice. */
function escape(store: Store): void {
  const { span, gap, highlight, range, frame } = store.state;
  if (span !== NONE || gap || highlight) store.go({ span: NONE, gap: undefined, ...NO_ROW });
  else if (range || frame) showWholeTrace(store);
  else store.update({ search: '' });
}

function measureSelection(store: Store): void {
  const frame = frameOfSpan(store.report, store.state.span);
  if (frame) store.go(frameState(store.report, frame));
  else measure(store, selectedRange(store) ?? store.view.range);
}

function actionOf(store: Store, { key, shiftKey, target }: KeyboardEvent): (() => void) | undefined {
  const { view } = store;
  const { tagName, id } = target as HTMLElement;
  // While the timeline is not in use, these keys scroll the page.
  const movesUpAndDown = id === 'timeline' || store.state.span !== NONE;
  const actions: Record<string, (() => void) | false> = {
    '+': () => zoom(store, 1),
    '=': () => zoom(store, 1),
    w: () => zoom(store, 1),
    '-': () => zoom(store, -1),
    s: () => zoom(store, -1),
    a: () => view.pan(-PAN_SHARE * view.width),
    d: () => view.pan(PAN_SHARE * view.width),
    0: () => showAll(store),
    home: id === 'timeline' && (() => showAll(store)),
    f: () => fitSelection(store),
    enter: tagName !== 'BUTTON' && tagName !== 'SUMMARY' && (() => fitSelection(store)),
    m: () => measureSelection(store),
    n: () => stepThroughMatches(store, shiftKey ? -1 : 1),
    '/': () => document.getElementById('search')!.focus(),
    // The browser closes the help.
    escape: !document.querySelector(':popover-open') && (() => escape(store)),
    arrowleft: () => move(store, 0, -1, shiftKey),
    arrowright: () => move(store, 0, 1, shiftKey),
    arrowup: movesUpAndDown && (() => move(store, -1, 0, false)),
    arrowdown: movesUpAndDown && (() => move(store, 1, 0, false)),
  };
  return actions[key.toLowerCase()] || undefined;
}

export function listenToKeys(store: Store): void {
  document.addEventListener('keydown', (event) => {
    const { ctrlKey, metaKey, altKey, defaultPrevented, target } = event;
    if (ctrlKey || metaKey || altKey || defaultPrevented || (target as HTMLElement).matches('input, select'))
      return;
    const action = actionOf(store, event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
