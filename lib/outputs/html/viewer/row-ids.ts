import { SpanRole, type SpanType, type TableRow } from '../data';
import { NONE, type Report, typeOf } from './model';

/**
 * Says which row of the table each span belongs to, in one grouping. A row of the whole trace's table has its index as
 * its id. Each name that is not on the GPU has an id after those.
 */
export class RowIds {
  readonly rows: readonly TableRow[];
  /** By the span's type. It is NONE for a zone that the grouping leaves out. */
  readonly ofType: Int32Array;

  constructor(
    private readonly report: Report,
    readonly by: number,
  ) {
    this.rows = report.groupings[by].rows;
    const firstTypes = new Map<string, number>();
    this.ofType = Int32Array.from(report.spanTypes, ({ role, name, detail, source, rows }, type) => {
      if (role === SpanRole.Gpu) return rows[by] ?? NONE;
      // The calls of one name are one row, whichever line made them.
      const key = JSON.stringify([role, name, detail, source]);
      if (!firstTypes.has(key)) firstTypes.set(key, type);
      return this.rows.length + firstTypes.get(key)!;
    });
  }

  ofSpan(span: number): number {
    return this.ofType[this.report.spans.type[span]];
  }

  /** The type that an id stands for, if it is not that of a row on the GPU. */
  hostType(id: number): SpanType | undefined {
    return this.report.spanTypes[id - this.rows.length];
  }

  nameOf(id: number): string {
    return (this.hostType(id) ?? this.rows[id]).name;
  }

  /** The time that a span adds to its row's total. With other keys than the name, that is its time as work. */
  timeNs(span: number): number {
    const { spans } = this.report;
    return this.#isWork(span) ? this.selfNs(span) + spans.overlapNs[span] : spans.busyNs(span);
  }

  /** The time that a span adds to its row's self time. */
  selfNs(span: number): number {
    const { spans } = this.report;
    return spans.selfNs(span) + (this.#isWork(span) ? spans.labelsNs[span] : 0);
  }

  #isWork(span: number): boolean {
    return this.by !== 0 && typeOf(this.report, span).role === SpanRole.Gpu;
  }
}
