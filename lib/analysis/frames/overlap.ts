/** With more intervals than this, the earlier half is summed up and forgotten. */
const MAX_INTERVALS = 4096;

/** Measures how much of the time of some intervals is counted more than once, as when two queues run side by side. */
export class Overlap {
  #intervals: [startNs: number, endNs: number][] = [];
  #overlapNs = 0;

  add(startNs: number, endNs: number): void {
    if (this.#intervals.push([startNs, endNs]) < MAX_INTERVALS) return;
    this.#merge();
    this.#intervals = this.#intervals.slice(-MAX_INTERVALS / 2);
  }

  totalNs(): number {
    if (this.#intervals.length > 1) this.#merge();
    return this.#overlapNs;
  }

  #merge(): void {
    const merged: [number, number][] = [];
    for (const interval of this.#intervals.sort(([a], [b]) => a - b)) {
      const last = merged.at(-1);
      const [startNs, endNs] = interval;
      if (last && startNs <= last[1]) {
        this.#overlapNs += Math.min(endNs, last[1]) - startNs;
        last[1] = Math.max(endNs, last[1]);
      } else {
        merged.push(interval);
      }
    }
    this.#intervals = merged;
  }
}
