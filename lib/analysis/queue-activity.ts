import type { UnseenWork } from '../model/catalog';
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
  /** The time between its submissions in which it may have run work that has no time. That is not idle. */
  untimedNs = 0;
  /** Longest first. */
  readonly longestGaps: Gap[] = [];

  #selfNs = 0;
  /** These three describe the current submission: the one whose zones are being added. */
  #submitNs = -Infinity;
  #startNs = Infinity;
  #endNs = -Infinity;
  /** When the previous submission ended on the GPU. */
  #idleFromNs = Infinity;

  /** In the order of the submits. That before the index `#nextUnseen` ended before the current submission. */
  #unseen: UnseenWork[] = [];
  #nextUnseen = 0;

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

  /** Call this before the zones that follow it are added. */
  addUnseen(unseen: UnseenWork): void {
    this.#unseen.push(unseen);
  }

  /** Closes the current submission, and records the gap between it and the previous one. */
  finishSubmission(): void {
    if (this.#startNs === Infinity) return;
    let fromNs = Math.min(this.#idleFromNs, this.#startNs);
    for (; this.#nextUnseen < this.#unseen.length; this.#nextUnseen++) {
      const { timeNs, endNs } = this.#unseen[this.#nextUnseen];
      if (timeNs >= this.#startNs) break;
      this.#addGap(fromNs, timeNs);
      fromNs = Math.max(fromNs, timeNs);
      const untimedNs = Math.max(0, Math.min(endNs, this.#startNs) - fromNs);
      this.untimedNs += untimedNs;
      fromNs += untimedNs;
      if (endNs > this.#startNs) break;
    }
    if (2 * this.#nextUnseen > this.#unseen.length)
      [this.#unseen, this.#nextUnseen] = [this.#unseen.slice(this.#nextUnseen), 0];
    this.#addGap(fromNs, this.#startNs);
    this.#idleFromNs = this.#endNs;
    this.#startNs = Infinity;
  }

  #addGap(startNs: number, endNs: number): void {
    const durationNs = endNs - startNs;
    if (durationNs <= 0) return;
    const hostNs = Math.min(Math.max(this.#submitNs - startNs, 0), durationNs);
    this.idleNs += durationNs;
    this.hostNs += hostNs;
    const gaps = this.longestGaps;
    if (gaps.length === KEPT_GAPS && durationNs <= gaps[KEPT_GAPS - 1].durationNs) return;
    gaps.push({ startNs, durationNs, hostNs });
    gaps.sort((a, b) => b.durationNs - a.durationNs).splice(KEPT_GAPS);
  }
}
