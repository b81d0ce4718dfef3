// The spans that the timeline highlights and steps through: those of the search, of a row, or of a bar of its histogram.

import { firstIndex } from '../../../util/first-index';
import type { SpanType } from '../data';
import { barOf } from '../histogram';
import { NONE, type Range, type Report, type SpanRow } from './model';
import type { RowIds } from './row-ids';
import type { TableScope } from './scope';
import type { State } from './state';
import { searchFor, type ShownRow, WORK_SECTION } from './table-rows';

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

  /** The first match that touches a range, or the last if `step` is -1. If none does, the closest. */
  nearest(range: Range, step: 1 | -1): number {
    const { startNs, endNs } = this.report.spans;
    const distanceNs = (span: number): number =>
      Math.max(0, startNs[span] - range.endNs, range.startNs - endNs[span]);
    return this.spans.reduce(
      (best, span) =>
        (distanceNs(span) - distanceNs(best) || step * this.#compare(span, best)) < 0 ? span : best,
      this.spans.at(0) ?? NONE,
    );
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

/**
 * The search finds the table's rows. If it finds work, it leaves out the labels around that, which often repeat its name.
 * If no row has the text, it looks at the names, labels and lines of all spans, on every track.
 */
function matchesOfSearch({ report, state, ids, scope, rows }: Sources): Matches {
  const matches = searchFor(state.search);
  const named = rows.filter(({ name }) => matches(name));
  const work = named.filter(({ section }) => section === WORK_SECTION);
  const found = work.length > 0 ? work : named;
  const foundIds = new Set(found.map(({ id }) => id));
  // The span of a sampled line repeats the name of the function above it.
  const hasText = ({ kind, name, source = '', caller = '', label = '' }: SpanType): boolean =>
    [kind === 'line' ? '' : name, source, caller, label].some(matches);
  const wanted = report.spanTypes.map((each, type) =>
    found.length > 0 ? foundIds.has(ids.ofType[type]) : hasText(each),
  );
  const spans = selectSpans(report, scope, (span) => wanted[report.spans.type[span]]);
  return new Matches(report, spans, found.reduce((sum, { count }) => sum + count, 0) || spans.length);
}

export function findMatches(sources: Sources): Matches | undefined {
  if (sources.state.highlight) return matchesOfRow(sources);
  return sources.state.search.trim() === '' ? undefined : matchesOfSearch(sources);
}
