import { isUnexplainedRow } from './row-names';
import { sortRows, SummaryRow } from './summary-row';
import type { SummaryKey, ZoneSummary } from './types';
import { WorkRows } from './work-rows';

/** A summary of GPU work by any keys. */
export class WorkSummary extends WorkRows<SummaryRow> {
  constructor(by: readonly SummaryKey[], filter: string) {
    super(
      by,
      () => new SummaryRow(filter),
      (to, { process }, timeNs, columns, row) =>
        to.add(process.names[columns.name[row]], timeNs, timeNs, columns, row),
    );
  }

  rows(): ZoneSummary[] {
    const rows = sortRows(this.list().map(({ name, kind, contents }) => contents.toSummary(name, kind)));
    return [...rows.filter((row) => !isUnexplainedRow(row)), ...rows.filter(isUnexplainedRow)];
  }
}
