import { firstIndex } from '../../../util/first-index';
import type { SpanRef, Report, Row } from './model';

/** The result of a search: the zone types whose name contains a text, ignoring case, and their spans. */
export class Matches {
  /** For each zone type, whether it matches. */
  readonly zoneTypes: readonly boolean[];
  /** For every row, the indices of its spans that match. */
  readonly spans = new Map<Row, Uint32Array>();

  constructor(report: Report, text: string) {
    const wanted = text.toLowerCase();
    this.zoneTypes = report.zoneTypes.map(({ name }) => name.toLowerCase().includes(wanted));
    for (const row of report.rows) {
      const indices = new Uint32Array(row.zoneType.length);
      let found = 0;
      for (let i = 0; i < indices.length; i++) {
        if (this.zoneTypes[row.zoneType[i]]) indices[found++] = i;
      }
      this.spans.set(row, indices.slice(0, found));
    }
  }

  /** The next match after `from`, or the previous one if `step` is -1. It wraps around at the ends. */
  next(from: SpanRef | undefined, step: 1 | -1): SpanRef | undefined {
    const fromNs = from ? from.row.startNs[from.index] : -step * Infinity;
    let best: SpanRef | undefined;
    // Spans that start at the same time are visited in the order of their rows. This is true once the row of `from`
    // has been passed.
    let passed = false;
    for (const [row, indices] of step > 0 ? this.spans : [...this.spans].reverse()) {
      const isAhead = (i: number): boolean => {
        if (row === from?.row) return (i - from.index) * step > 0;
        return (row.startNs[i] - fromNs) * step > 0 || (passed && row.startNs[i] === fromNs);
      };
      const edge = firstIndex(indices.length, (n) => isAhead(indices[n]) === step > 0);
      const index = indices[step > 0 ? edge : edge - 1] as number | undefined;
      passed ||= row === from?.row;
      if (index === undefined) continue;
      if (!best || (row.startNs[index] - best.row.startNs[best.index]) * step < 0) best = { row, index };
    }
    return best ?? (from && this.next(undefined, step));
  }
}
