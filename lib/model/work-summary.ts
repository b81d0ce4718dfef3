import { isUnexplainedRow } from './row-names';
import { sortRows, SummaryRow } from './summary-row';
import type { SummaryKey, ZoneSummary } from './types';
import { WorkRows } from './work-rows';

/** Is told of each time that is added to a row. A row's id is its index in `rowsById()`. */
export type WorkListener = (id: number, timeNs: number) => void;

/** A summary of GPU work by any keys. */
export class WorkSummary extends WorkRows<{ id: number; figures: SummaryRow }> {
  constructor(by: readonly SummaryKey[], filter: string, listener?: WorkListener) {
    super(
      by,
      (id) => ({ id, figures: new SummaryRow(filter) }),
      ({ id, figures }, track, timeNs, columns, row) => {
        figures.add(track, timeNs, timeNs, columns, row);
        listener?.(id, timeNs);
      },
    );
  }

  /** The rows in the order in which they were first used. One that the filter has emptied is undefined. */
  rowsById(): (ZoneSummary | undefined)[] {
    return this.list().map(({ name, kind, contents }) => contents.figures.toSummary(name, kind));
  }

  rows(): ZoneSummary[] {
    const rows = sortRows(this.rowsById());
    return [...rows.filter((row) => !isUnexplainedRow(row)), ...rows.filter(isUnexplainedRow)];
  }
}
