import { Tally } from '../../stats/tally';
import { LazyMap } from '../../util/lazy-map';
import { type CountName, eachCount } from './types';

export const MAX_FRAMES = 10_000;

/** Counts in all, for each frame, and for each label. */
export class CountSheet {
  readonly totals = eachCount(() => 0);
  readonly frames = new LazyMap((_: number) => eachCount(() => 0));
  readonly byLabel = eachCount(() => new Tally<string>());
  /** The latest and the highest size of each store of memory. */
  readonly #stores = new LazyMap((_: object) => ({ bytes: 0, peak: 0 }));
  #aliveBytes = 0;

  add(name: CountName, value: number, frame: number, label?: string): void {
    this.totals[name] += value;
    if (this.#keeps(frame)) this.frames.of(frame)[name] += value;
    if (label !== undefined) this.byLabel[name].add(label, value);
  }

  /** The peaks of several threads or heaps are added up, so that the total does not depend on how they overlap. */
  setAlive(key: object, bytes: number, frame: number): void {
    const store = this.#stores.of(key);
    this.#aliveBytes += bytes - store.bytes;
    store.bytes = bytes;
    this.totals.peakBytes += Math.max(0, bytes - store.peak);
    store.peak = Math.max(store.peak, bytes);
    this.raisePeakOf(frame);
  }

  raisePeakOf(frame: number): void {
    if (!this.#keeps(frame)) return;
    const counts = this.frames.of(frame);
    counts.peakBytes = Math.max(counts.peakBytes, this.#aliveBytes);
  }

  /** The frames before the first mark and after the last take a place too. */
  #keeps(frame: number): boolean {
    return this.frames.size < MAX_FRAMES + 2 || this.frames.has(frame);
  }
}
