import type { NameInfo } from './catalog';
import { type Columns, RowFlags } from './columns';
import type { ZoneSummary } from './types';
import { UntimedEstimate } from './untimed-estimate';

export type Totals = Pick<
  ZoneSummary,
  'count' | 'totalNs' | 'selfNs' | 'netNs' | 'timestampNs' | 'timed' | 'intervalNs'
>;

/** Adds up zones. Those that a limit on overhead left untimed are counted, and their time is estimated. */
export class ZoneTotals {
  #timed = 0;
  #withNetTime = 0;
  #totalNs = 0;
  #selfNs = 0;
  #timestampNs = 0;
  #untimed: UntimedEstimate | undefined;

  add(name: NameInfo, timeNs: number, selfNs: number, columns: Columns, row: number): void {
    const flags = columns.flags[row];
    if (flags & RowFlags.Untimed || columns.weight[row] !== 0)
      (this.#untimed ??= new UntimedEstimate()).add(name, timeNs, selfNs, columns, row);
    if (flags & RowFlags.Untimed) return;
    this.#timed++;
    if (flags & RowFlags.HasNetTime) this.#withNetTime++;
    this.#totalNs += timeNs;
    this.#selfNs += selfNs;
    this.#timestampNs += columns.timestampNs[row];
  }

  totals(): Totals {
    const timed = this.#timed;
    const untimed = this.#untimed?.count ? this.#untimed.figures() : undefined;
    const totalNs = this.#totalNs + Math.round(untimed?.totalNs ?? 0);
    const timestampNs = Math.round(this.#timestampNs + (untimed?.timestampNs ?? 0));
    const marginNs = Math.round(untimed?.marginNs ?? 0);
    return {
      count: timed + (this.#untimed?.count ?? 0),
      totalNs,
      selfNs: this.#selfNs + Math.round(untimed?.selfNs ?? 0),
      ...(timed > 0 && this.#withNetTime === timed && { netNs: totalNs - timestampNs }),
      ...(timestampNs > 0 && { timestampNs }),
      ...(untimed && {
        timed,
        intervalNs: [Math.max(this.#totalNs, totalNs - marginNs), totalNs + marginNs],
      }),
    };
  }
}
