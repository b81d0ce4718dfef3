import { firstIndex } from '../util/first-index';

/** Past this many, the older half is forgotten. Their submissions have long been decoded. */
const MAX_RANGES = 2 ** 18;

/** Finds the windows in whose async context a submission was made. A trace says so only where windows are concurrent. */
export class Submitters {
  /** From each sequence on: the innermost window of each tracer, where 0 is none. An empty list means unknown. */
  #ranges: { sequence: number; ids: number[] }[] = [];

  /** `submitter` is the field of that name in a record. */
  set(sequence: number, submitter: number): void {
    const ranges = this.#ranges;
    if (ranges.at(-1)?.sequence !== sequence) ranges.push({ sequence, ids: [] });
    if (submitter > 0) ranges.at(-1)!.ids.push(submitter - 1);
    else ranges.at(-1)!.ids = [];
    if (ranges.length > MAX_RANGES) this.#ranges = ranges.slice(MAX_RANGES / 2);
  }

  of(sequence: number): readonly number[] {
    const ranges = this.#ranges;
    return ranges[firstIndex(ranges.length, (i) => ranges[i].sequence > sequence) - 1]?.ids ?? [];
  }

  /** Forgets who made the submissions before this one. */
  forgetBefore(sequence: number): void {
    const ranges = this.#ranges;
    const count = firstIndex(ranges.length, (i) => ranges[i].sequence > sequence) - 1;
    if (2 * count > ranges.length) this.#ranges = ranges.slice(count);
  }
}
