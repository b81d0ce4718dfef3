import { firstIndex } from '../../util/first-index';

/** No wait outlasts this many later submits. */
const KEPT_SUBMITS = 4096;

/** Finds the waits of one thread that are the first after a submit. A wait is known only once it has ended. */
export class RoundTrips {
  #submits: { timeNs: number; isAwaited: boolean }[] = [];

  addSubmit(timeNs: number): void {
    if (this.#submits.push({ timeNs, isAwaited: false }) === 2 * KEPT_SUBMITS)
      this.#submits = this.#submits.slice(KEPT_SUBMITS);
  }

  /** Takes the time at which a wait began, and says whether it is a round trip. */
  addWait(timeNs: number): boolean {
    const submits = this.#submits;
    const last = submits[firstIndex(submits.length, (i) => submits[i].timeNs > timeNs) - 1];
    if (!last || last.isAwaited) return false;
    return (last.isAwaited = true);
  }
}
