// Holds the page's state, keeps the URL in step with it, and caches what is computed from it.

import { Colors } from './colors';
import { findMatches, type Matches } from './matches';
import type { Report } from './model';
import { RowIds } from './row-ids';
import { type TableScope, scopeOf } from './scope';
import { formatFragment, parseFragment, type State, type TracksBox } from './state';
import { rowsOfScope, rowsOfTrace, type ShownRow } from './table-rows';
import { View } from './timeline/view';

/** Browsers limit how often a page may change its URL. */
const URL_DELAY_MS = 150;

/** Remembers one value, until one of the things that it depends on changes. */
class Cached<T> {
  #inputs: readonly unknown[] | undefined;
  #value!: T;

  get(inputs: readonly unknown[], compute: () => T): T {
    if (!this.#inputs?.every((input, i) => input === inputs[i]))
      [this.#value, this.#inputs] = [compute(), inputs];
    return this.#value;
  }
}

export class Store {
  state!: State;
  /** The view is no part of `state`, so that panning repaints only the timeline. */
  readonly view: View;
  /** The timeline keeps this up to date, and follows it on the event "address". */
  box: TracksBox = { top: 0, height: undefined };
  readonly colors: Colors;
  /** It fires "state" and "view" when those change, "address" when the URL has been read, and "reveal" with a `Revealed` as its detail. */
  readonly events = new EventTarget();

  readonly #ids = new Cached<RowIds>();
  readonly #scope = new Cached<TableScope | undefined>();
  readonly #rows = new Cached<ShownRow[]>();
  readonly #matches = new Cached<Matches | undefined>();
  #urlTimer: number | undefined;

  constructor(readonly report: Report) {
    this.colors = new Colors(report);
    this.view = new View(report, () => this.#changed('view'));
    this.#readUrl();
    addEventListener('popstate', () => this.#readUrl());
  }

  get ids(): RowIds {
    return this.#ids.get([this.state.by], () => new RowIds(this.report, this.state.by));
  }

  /** Undefined while the table is that of the whole trace. */
  get scope(): TableScope | undefined {
    return this.#scope.get([this.state.range, this.state.frame], () => scopeOf(this.report, this.state));
  }

  /** The rows of the table, before the search narrows them. */
  get rows(): ShownRow[] {
    const { report, ids, scope } = this;
    return this.#rows.get([ids, scope], () => (scope ? rowsOfScope(report, ids, scope) : rowsOfTrace(ids)));
  }

  /** Undefined while nothing is highlighted. */
  get matches(): Matches | undefined {
    const { highlight, row, bar, search } = this.state;
    return this.#matches.get([this.rows, highlight && row, bar, search], () => findMatches(this));
  }

  /** Changes the state in place, as typing and stepping do. */
  update(change: Partial<State>): void {
    this.state = { ...this.state, ...change };
    this.#changed('state');
  }

  /** Makes all that `act` changes one step in the browser's history. */
  navigate(act: () => void): void {
    const before = this.#fragment();
    if (this.#urlTimer !== undefined) history.replaceState(null, '', before);
    act();
    this.#cancelUrlTimer();
    if (this.#fragment() !== before) history.pushState(null, '', this.#fragment());
  }

  go(change: Partial<State>): void {
    this.navigate(() => this.update(change));
  }

  moveBox(box: TracksBox): void {
    if (box.top === this.box.top && box.height === this.box.height) return;
    this.box = box;
    this.#changed('view');
  }

  /** Asks the part of the page that shows this to scroll to it. */
  reveal(what: Revealed): void {
    this.events.dispatchEvent(new CustomEvent('reveal', { detail: what }));
  }

  #changed(what: 'state' | 'view'): void {
    this.events.dispatchEvent(new Event(what));
    this.#cancelUrlTimer();
    this.#urlTimer = setTimeout(() => {
      this.#urlTimer = undefined;
      history.replaceState(null, '', this.#fragment());
    }, URL_DELAY_MS);
  }

  #cancelUrlTimer(): void {
    clearTimeout(this.#urlTimer);
    this.#urlTimer = undefined;
  }

  #fragment(): string {
    return formatFragment(this.state, this.view.isHome ? undefined : this.view.range, this.box, this.report);
  }

  #readUrl(): void {
    const { state, view, box } = parseFragment(location.hash, this.report);
    this.update(state);
    if (view) this.view.show(view.startNs, view.endNs - view.startNs);
    else this.view.showAll();
    this.box = box;
    this.events.dispatchEvent(new Event('address'));
    this.#cancelUrlTimer();
  }
}

/** The timeline with its selection, or the table's selected row. With 'panel', that row does not take the focus. */
export type Revealed = 'timeline' | 'row' | 'panel';
