import { BoundedMap } from './bounded-map';

/** Once a queue has this many kernel names, kernels with further names are counted together under {@link OTHER}. */
const MAX_NAMES = 512;
export const OTHER = '(other)';

/** The length of the ring of recent kernels. A zone in a command buffer that holds this many or more gets no totals. */
const LOG_LENGTH = 65_536;

/** When more windows than this are unfinished on a queue, the oldest may get no totals. */
const KEPT_WINDOWS = 1024;

/** When more windows than this begin in one batch, the oldest may get no totals. */
const MAX_ENTERING = 16_384;

export interface KernelTotal {
  name: string;
  count: number;
  busyNs: number;
}

/** Two numbers for each kernel name, at twice its index: a count, and then a time in nanoseconds. */
type Sums = Float64Array;

/**
 * Totals the kernels that executed on one queue during each zone. Parent ids cannot give that, because work that lies
 * in several windows is the child of none. A window may last for hours, so its totals are the difference between
 * running sums at its start and at its end.
 */
export class KernelTotals {
  readonly #indices = new Map<string, number>();
  readonly #names: string[] = [];
  readonly #sums: Sums = new Float64Array(2 * (MAX_NAMES + 1));
  #reported: Sums = new Float64Array();

  /** The windows whose first submission has been decoded, but whose kernels have not been added yet. */
  readonly #entering: { id: number; submitNs: number }[] = [];
  readonly #sumsAtEntry = new BoundedMap<Sums>(KEPT_WINDOWS);

  /**
   * A ring buffer of the latest kernels, with three numbers for each: its start, its busy time and the index of its
   * name.
   */
  readonly #log: number[] = [];
  #logged = 0;

  /** Notes that the submission at `submitNs` is the first on this queue to lie in the window `id`. */
  beginWindow(id: number, submitNs: number): void {
    // If all of a queue's zones are dropped, advanceTo() is never called and the list would grow without limit.
    if (this.#entering.push({ id, submitNs }) > MAX_ENTERING) this.#entering.splice(0, MAX_ENTERING / 2);
  }

  /**
   * Call this before adding the zones of the submission at `submitNs`. It saves the running sums for the windows that
   * begin there.
   */
  advanceTo(submitNs: number): void {
    const entering = this.#entering;
    if (entering.length === 0 || entering[0].submitNs > submitNs) return;
    const sums = this.#copy();
    while (entering.length > 0 && entering[0].submitNs <= submitNs)
      this.#sumsAtEntry.set(entering.shift()!.id, sums);
  }

  add(name: string, startNs: number, busyNs: number): void {
    const index = this.#indices.get(name) ?? this.#define(name);
    this.#sums[2 * index]++;
    this.#sums[2 * index + 1] += busyNs;
    const at = 3 * (this.#logged++ % LOG_LENGTH);
    this.#log[at] = startNs;
    this.#log[at + 1] = busyNs;
    this.#log[at + 2] = index;
  }

  /** The totals of a window that has just finished. */
  endWindow(id: number): KernelTotal[] {
    const before = this.#sumsAtEntry.take(id);
    return before ? this.#list(this.#sums, before) : [];
  }

  /** The totals of a zone in a command buffer that began at `startNs` and has just finished. */
  totalsSince(startNs: number): KernelTotal[] {
    if (this.#logged === 0) return [];
    const sums = new Float64Array(2 * this.#names.length);
    for (let i = this.#logged - 1; i >= 0; i--) {
      if (i < this.#logged - LOG_LENGTH) return [];
      const at = 3 * (i % LOG_LENGTH);
      if (this.#log[at] < startNs) break;
      sums[2 * this.#log[at + 2]]++;
      sums[2 * this.#log[at + 2] + 1] += this.#log[at + 1];
    }
    return this.#list(sums);
  }

  /** The totals of the kernels that were added since the previous call. */
  takeNew(): KernelTotal[] {
    const before = this.#reported;
    this.#reported = this.#copy();
    return this.#list(this.#sums, before);
  }

  #define(name: string): number {
    if (this.#names.length >= MAX_NAMES) {
      this.#names[MAX_NAMES] = OTHER;
      return MAX_NAMES;
    }
    this.#indices.set(name, this.#names.length);
    return this.#names.push(name) - 1;
  }

  #copy(): Sums {
    return this.#sums.slice(0, 2 * this.#names.length);
  }

  #list(sums: Sums, less?: Sums): KernelTotal[] {
    const at = (index: number): number => sums[index] - (less?.[index] ?? 0);
    return this.#names.flatMap((name, i) =>
      at(2 * i) > 0 ? [{ name, count: at(2 * i), busyNs: at(2 * i + 1) }] : [],
    );
  }
}
