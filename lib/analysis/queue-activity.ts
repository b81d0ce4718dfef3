import { type Columns, RowFlags } from '../model/columns';

const KEPT_GAPS = 3;

/** The idle time of a queue between two submissions. */
export interface Gap {
  /** Counted from `Catalog.originNs`. */
  readonly startNs: number;
  readonly durationNs: number;
  /** How much of the gap had passed when the host made the next submit. */
  readonly hostNs: number;
}

/**
 * Works out when one queue was busy and when it was idle. It takes the queue's zones in the order in which they
 * finished.
 */
export class QueueActivity {
  firstNs = Infinity;
  lastNs = -Infinity;
  /** The part of `idleNs` in which the host had not yet submitted the next work. */
  idleNs = 0;
  hostNs = 0;
  /** Longest first. */
  readonly longestGaps: Gap[] = [];

  #selfNs = 0;
  /** These three describe the current submission: the one whose zones are being added. */
  #submitNs = -Infinity;
  #startNs = Infinity;
  #endNs = -Infinity;
  /** When the previous submission ended on the GPU. */
  #idleFromNs = Infinity;

  /** Capped at the queue's whole span, because concurrent windows may each count the same time as their own. */
  get busyNs(): number {
    return Math.min(this.#selfNs, this.lastNs - this.firstNs);
  }

  add(columns: Columns, row: number): void {
    const [submitNs, startNs] = [columns.submitNs[row], columns.startNs[row]];
    const endNs = startNs + columns.durationNs[row];
    this.#selfNs += columns.selfNs[row];
    this.firstNs = Math.min(this.firstNs, startNs);
    this.lastNs = Math.max(this.lastNs, endNs);
    // A zone that encloses several submissions is skipped, because it would hide the gaps between them.
    const encloses = columns.flags[row] & RowFlags.Window || columns.busyNs[row] < columns.durationNs[row];
    if (encloses || submitNs < this.#submitNs) return;
    if (submitNs > this.#submitNs) this.finishSubmission();
    this.#submitNs = submitNs;
    this.#startNs = Math.min(this.#startNs, startNs);
    this.#endNs = Math.max(this.#endNs, endNs);
  }

  /** Closes the current submission, and records the gap between it and the previous one. */
  finishSubmission(): void {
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
