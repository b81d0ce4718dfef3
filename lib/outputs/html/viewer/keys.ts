// The keys of the timeline. They work wherever the focus is, unless the element that has it uses them itself.

import { NONE, type Range, rangeOf } from './model';
import {
  frameOfSpan,
  frameState,
  measure,
  NO_ROW,
  NO_SELECTION,
  selectSpan,
  showAll,
  showWholeTrace,
} from './navigation';
import { Neighbours } from './neighbours';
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

/** The first step leads to the match nearest to the view, and is one in the browser's history. Further steps replace it. */
export function stepThroughMatches(store: Store, step: 1 | -1): void {
  const { matches, state, view } = store;
  if (!matches) return;
  const goesOn = matches.has(state.span);
  const span = goesOn ? matches.next(state.span, step) : matches.nearest(view.range, step);
  if (span === NONE) return;
  const goThere = (): void => {
    selectSpan(store, span);
    store.view.focus(rangeOf(store.report, span));
  };
  if (goesOn) goThere();
  else store.navigate(goThere);
}

function move(store: Store, span: number, extendsRange: boolean): void {
  const { report, state } = store;
  const before = state.range ?? selectedRange(store);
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
  const { span, gap, strip, highlight, range, frame } = store.state;
  if (span !== NONE || gap || strip || highlight) store.go({ ...NO_SELECTION, ...NO_ROW });
  else if (range || frame) showWholeTrace(store);
  else store.update({ search: '' });
}

function measureSelection(store: Store): void {
  const frame = frameOfSpan(store.report, store.state.span);
  if (frame) store.go(frameState(store.report, frame));
  else measure(store, selectedRange(store) ?? store.view.range);
}

function actionOf(
  store: Store,
  neighbours: Neighbours,
  { key, shiftKey, target }: KeyboardEvent,
): (() => void) | undefined {
  const { view } = store;
  const { tagName, id } = target as HTMLElement;
  // While the timeline is not in use, these keys scroll the page.
  const movesUpAndDown = id === 'timeline' || selectedRange(store) !== undefined;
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
    arrowleft: () => move(store, neighbours.across(-1), shiftKey),
    arrowright: () => move(store, neighbours.across(1), shiftKey),
    arrowup: movesUpAndDown && (() => move(store, neighbours.upOrDown(-1), false)),
    arrowdown: movesUpAndDown && (() => move(store, neighbours.upOrDown(1), false)),
  };
  return actions[key.toLowerCase()] || undefined;
}

export function listenToKeys(store: Store): void {
  const neighbours = new Neighbours(store);
  document.addEventListener('keydown', (event) => {
    const { ctrlKey, metaKey, altKey, defaultPrevented, target } = event;
    if (
      ctrlKey ||
      metaKey ||
      altKey ||
      defaultPrevented ||
      (target as HTMLElement).matches('input, select, [popover] *')
    )
      return;
    const action = actionOf(store, neighbours, event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
