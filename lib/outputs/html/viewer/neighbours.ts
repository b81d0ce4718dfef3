// Where the arrow keys lead on the timeline.

import type { Place } from '../data';
import { NONE, nearestSpan, type Range, rangeOf, type Report, spanRowIndexOf, spansTouching } from './model';
import { best } from './navigation';
import type { Store } from './store';

/** The zone that follows a gap of a queue, or the one before it. */
function besideGap(report: Report, gap: Place, step: 1 | -1): number {
  const { startNs, endNs } = report.spans;
  const beside = report.rowsOfTrack[gap.track].flatMap((row) => {
    const { from, to } = spansTouching(report, row, gap);
    const near = [from - 1, from, to - 1, to].filter((span) => span >= row.from && span < row.to);
    return near.filter((span) => (step > 0 ? startNs[span] >= gap.endNs : endNs[span] <= gap.startNs));
  });
  return best(beside, (span) => (step > 0 ? startNs[span] : -endNs[span]));
}

export class Neighbours {
  /** The time along which Up and Down have gone, and the span that they reached. */
  #column = { timeNs: 0, span: NONE };

  constructor(private readonly store: Store) {}

  /** The next span of the selection's row. With no selection, it is the one at the top left of the view. */
  across(step: 1 | -1): number {
    const { report, state } = this.store;
    if (state.gap) return besideGap(report, state.gap, step);
    if (state.span === NONE) return this.upOrDown(1);
    const { from, to } = report.spanRows[spanRowIndexOf(report, state.span)];
    return Math.min(Math.max(state.span + step, from), to - 1);
  }

  /** The span that is nearest in time, in the next row that has any in view. */
  upOrDown(step: 1 | -1): number {
    const { report, view } = this.store;
    const timeNs = this.#timeNs();
    for (let index = this.#firstRow(step); report.spanRows[index]; index += step) {
      const row = report.spanRows[index];
      const inView = spansTouching(report, row, view.range);
      if (inView.from >= inView.to) continue;
      this.#column = { timeNs, span: nearestSpan(report, { ...row, ...inView }, timeNs).span };
      return this.#column.span;
    }
    return NONE;
  }

  #firstRow(step: 1 | -1): number {
    const { report, state } = this.store;
    if (state.span !== NONE) return spanRowIndexOf(report, state.span) + step;
    const track = state.gap?.track;
    if (track === undefined) return step > 0 ? 0 : report.spanRows.length - 1;
    // A gap is as tall as its track.
    return report.spanRows.indexOf(report.rowsOfTrack[track].at(step > 0 ? -1 : 0)!) + step;
  }

  /** Up and Down keep their time, even where the span that they reach is far longer, or lies beside it. */
  #timeNs(): number {
    const { report, state, view } = this.store;
    const inView = (timeNs: number): number => Math.min(Math.max(timeNs, view.fromNs), view.range.endNs);
    const selected: Range | undefined = state.span === NONE ? state.gap : rangeOf(report, state.span);
    if (!selected) return view.fromNs;
    const { span, timeNs } = this.#column;
    if (span !== NONE && span === state.span && inView(timeNs) === timeNs) return timeNs;
    return (inView(selected.startNs) + inView(selected.endNs)) / 2;
  }
}
