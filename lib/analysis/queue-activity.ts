import { type Columns, RowFlags } from '../model/columns';

const KEPT_GAPS = 3;

/** A time in which a queue ran nothing, between two submissions. */
export interface Gap {
  /** From `Catalog.originNs`. */
  readonly startNs: number;
  readonly durationNs: number;
  /** The part of it that had passed when the host made the next submit. */
  readonly hostNs: number;
}

/** When one queue worked and when it sat idle, from its zones in the order in which they finished. */
export class QueueActivity {
  firstNs = Infinity;
  lastNs = -Infinity;
  idleNs = 0;
  hostNs = 0;
  /** Longest first. */
  readonly longestGaps: Gap[] = [];

  #selfNs = 0;
  /** The submission whose zones are arriving. */
  #submitNs = -Infinity;
  #startNs = Infinity;
  #endNs = -Infinity;
  /** When the submission before it ended. */
  #idleFromNs = Infinity;

  /** Concurrent windows may each claim the same time. */
  get busyNs(): number {
    return Math.min(this.#selfNs, this.lastNs - this.firstNs);
  }

  add(columns: Columns, row: number): void {
    const [submitNs, startNs] = [columns.submitNs[row], columns.startNs[row]];
    const endNs = startNs + columns.durationNs[row];
    this.#selfNs += columns.selfNs[row];
    this.firstNs = Math.min(this.firstNs, startNs);
    this.lastNs = Math.max(this.lastNs, endNs);
    // Zones that enclose several submissions hide the gaps between them.
    const encloses = columns.flags[row] & RowFlags.Window || columns.busyNs[row] < columns.durationNs[row];
    if (encloses || submitNs < this.#submitNs) return;
    if (submitNs > this.#submitNs) this.settle();
    this.#submitNs = submitNs;
    this.#startNs = Math.min(this.#startNs, startNs);
    this.#endNs = Math.max(this.#endNs, endNs);
  }

  /** Accounts for the gap before the latest submission. */
  settle(): void {
    if (this.#startNs === Infinity) return;
    const durationNs = this.#startNs - this.#idleFromNs;
    if (durationNs > 0) {
      const hostNs = Math.min(Math.max(this.#submitNs - this.#idleFromNs, 0), durationNs);
      this.idleNs += durationNs;
      this.hostNs += hostNs;
      const gaps = this.longestGaps;
      if (gaps.length < KEPT_GAPS || durationNs > gaps[KEPT_GAPS - 1].durationNs) {
        gaps.push({ startNs: this.#idleFromNs, durationNs, hostNs });
        gaps.sort((a, b) => b.durationNs - a.durationNs).splice(KEPT_GAPS);
      }
    }
    this.#idleFromNs = this.#endNs;
    this.#startNs = Infinity;
  }
}
