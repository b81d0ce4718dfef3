// The spans that the timeline highlights and steps through: those of the search, of a row, or of a bar of its histogram.

import { firstIndex } from '../../../util/first-index';
import { barOf } from '../histogram';
import { NONE, type Report, type SpanRow } from './model';
import type { RowIds } from './row-ids';
import type { TableScope } from './scope';
import type { State } from './state';
import { searchFor, type ShownRow } from './table-rows';

/** They are visited in the order of their starts. Those that start together go by the order of their rows. */
export class Matches {
  constructor(
    private readonly report: Report,
    /** In ascending order. */
    readonly spans: Uint32Array,
    /** How many the table counts. The timeline lacks those that are untimed, merged or filtered out. */
    readonly counted: number,
  ) {}

  inRow({ from, to }: SpanRow): Uint32Array {
    return this.spans.subarray(this.#indexOf(from), this.#indexOf(to));
  }

  has(span: number): boolean {
    return this.spans[this.#indexOf(span)] === span;
  }

  /** Counted from 1. */
  positionOf(span: number): number {
    return this.report.spanRows.reduce((sum, row) => sum + this.#countBefore(this.inRow(row), span), 1);
  }

  /** The next match after `from`, or the previous one if `step` is -1. It wraps around at the ends. */
  next(from: number, step: 1 | -1): number {
    let best = NONE;
    for (const row of this.report.spanRows) {
      const spans = this.inRow(row);
      const before = from === NONE ? (step > 0 ? 0 : spans.length) : this.#countBefore(spans, from);
      const span = spans[step < 0 ? before - 1 : before + Number(spans[before] === from)] ?? NONE;
      if (span !== NONE && (best === NONE || this.#compare(span, best) * step < 0)) best = span;
    }
    return best === NONE && from !== NONE ? this.next(NONE, step) : best;
  }

  #indexOf(span: number): number {
    return firstIndex(this.spans.length, (i) => this.spans[i] >= span);
  }

  #countBefore(spans: Uint32Array, span: number): number {
    return firstIndex(spans.length, (i) => this.#compare(spans[i], span) >= 0);
  }

  #compare(a: number, b: number): number {
    const { startNs } = this.report.spans;
    return startNs[a] - startNs[b] || a - b;
  }
}

/** The spans for which `wanted` holds, of the scope or else of the whole trace. Merged blocks are left out. */
export function selectSpans(
  { spans }: Report,
  scope: TableScope | undefined,
  wanted: (span: number) => boolean,
): Uint32Array {
  if (scope) return scope.spans.filter(wanted);
  const found = new Uint32Array(spans.length);
  let length = 0;
  for (let span = 0; span < spans.length; span++)
    if (spans.count[span] === 1 && wanted(span)) found[length++] = span;
  return found.slice(0, length);
}

interface Sources {
  readonly report: Report;
  readonly state: State;
  readonly ids: RowIds;
  readonly scope: TableScope | undefined;
  readonly rows: readonly ShownRow[];
}

function matchesOfRow({ report, state: { row: id, bar }, ids, scope, rows }: Sources): Matches {
  const row = rows.find((each) => each.id === id);
  const bars = bar === NONE ? undefined : row?.histogram;
  const spans = selectSpans(
    report,
    scope,
    (span) => ids.ofSpan(span) === id && (!bars || barOf(bars, ids.timeNs(span)) === bar),
  );
  return new Matches(report, spans, (bars ? bars.counts[bar] : row?.count) ?? spans.length);
}

/** The search finds the table's rows. If none has the text, it looks at the names of all spans, on every track. */
function matchesOfSearch({ report, state, ids, scope, rows }: Sources): Matches {
  const matches = searchFor(state.search);
  const found = rows.filter(({ name }) => matches(name));
  const foundIds = new Set(found.map(({ id }) => id));
  const wanted = report.spanTypes.map(({ name }, type) =>
    found.length > 0 ? foundIds.has(ids.ofType[type]) : matches(name),
  );
  const spans = selectSpans(report, scope, (span) => wanted[report.spans.type[span]]);
  return new Matches(report, spans, found.reduce((sum, { count }) => sum + count, 0) || spans.length);
}

export function findMatches(sources: Sources): Matches | undefined {
  if (sources.state.highlight) return matchesOfRow(sources);
  return sources.state.search.trim() === '' ? undefined : matchesOfSearch(sources);
}
