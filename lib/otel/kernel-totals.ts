import type { Window } from '../decode/window';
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

/** When more windows than this have kernels of their own on a queue, the oldest may lose those. */
const KEPT_OWNERS = 32_768;

/** The windows in which a kernel was encoded, and those that only submitted it. */
export interface Receivers {
  readonly owners: readonly Window[];
  readonly others: readonly Window[];
}

export interface KernelTotal {
  name: string;
  count: number;
  busyNs: number;
}

/** Two numbers for each kernel name, at twice its index: a count, and then a time in nanoseconds. */
type Sums = Float64Array;

/** Like Sums, for one window. It has holes. */
interface WindowSums {
  readonly window: Window;
  readonly owned: number[];
  readonly submitted: number[];
}

/**
 * Totals the kernels that executed on one queue during each zone. Parent ids cannot give that, because work that lies
 * in several windows is the child of none. A window may last for hours, so its totals of the kernels without a
 * known owner are the difference between running sums at its start and at its end.
 */
export class KernelTotals {
  readonly #indices = new Map<string, number>();
  readonly #names: string[] = [];
  readonly #sums: Sums = new Float64Array(2 * (MAX_NAMES + 1));
  #reported: Sums = new Float64Array();
  readonly #commonSums: Sums = new Float64Array(this.#sums.length);
  readonly #windowSums = new BoundedMap<WindowSums>(KEPT_OWNERS);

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
    const sums = this.#copy(this.#commonSums);
    while (entering.length > 0 && entering[0].submitNs <= submitNs)
      this.#sumsAtEntry.set(entering.shift()!.id, sums);
  }

  /** Without `receivers`, the kernel counts for every open window. */
  add(name: string, startNs: number, busyNs: number, receivers: Receivers | undefined): void {
    const index = this.#indices.get(name) ?? this.#define(name);
    addTo(this.#sums, index, busyNs);
    if (receivers) {
      for (const window of receivers.owners) addTo(this.#sumsOf(window).owned, index, busyNs);
      for (const window of receivers.others) addTo(this.#sumsOf(window).submitted, index, busyNs);
    } else {
      addTo(this.#commonSums, index, busyNs);
    }
    const at = 3 * (this.#logged++ % LOG_LENGTH);
    this.#log[at] = startNs;
    this.#log[at + 1] = busyNs;
    this.#log[at + 2] = index;
  }

  /** The totals of a window that has just finished. */
  endWindow(id: number): KernelTotal[] {
    const [before, own] = [this.#sumsAtEntry.take(id), this.#windowSums.take(id)];
    const submitted = own?.window.encodedWork ? undefined : own?.submitted;
    const common = (at: number): number => (before ? this.#commonSums[at] - (before[at] ?? 0) : 0);
    return this.#list((at) => common(at) + (own?.owned[at] ?? 0) + (submitted?.[at] ?? 0));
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
    return this.#list((at) => sums[at]);
  }

  /** The totals of the kernels that were added since the previous call. */
  takeNew(): KernelTotal[] {
    const before = this.#reported;
    this.#reported = this.#copy(this.#sums);
    return this.#list((at) => this.#sums[at] - (before[at] ?? 0));
  }

  #define(name: string): number {
    if (this.#names.length >= MAX_NAMES) {
      this.#names[MAX_NAMES] = OTHER;
      return MAX_NAMES;
    }
    this.#indices.set(name, this.#names.length);
    return this.#names.push(name) - 1;
  }

  #sumsOf(window: Window): WindowSums {
    let sums = this.#windowSums.get(window.id);
    if (!sums) this.#windowSums.set(window.id, (sums = { window, owned: [], submitted: [] }));
    return sums;
  }

  #copy(sums: Sums): Sums {
    return sums.slice(0, 2 * this.#names.length);
  }

  #list(at: (place: number) => number): KernelTotal[] {
    return this.#names.flatMap((name, i) =>
      at(2 * i) > 0 ? [{ name, count: at(2 * i), busyNs: at(2 * i + 1) }] : [],
    );
  }
}

function addTo(sums: Sums | number[], index: number, busyNs: number): void {
  sums[2 * index] = (sums[2 * index] ?? 0) + 1;
  sums[2 * index + 1] = (sums[2 * index + 1] ?? 0) + busyNs;
}
