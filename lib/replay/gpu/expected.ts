// What the original kernel leaves in one resource, and how near to that another result must be.

import type { Agreement, Tolerance } from '../../analysis/agreement';
import { isEqual } from '../../capture/format';
import { median } from '../../stats/estimate';
import { LazyMap } from '../../util/lazy-map';
import type { Contents } from '../../wgsl/memory-layout';
import { FILLER } from './other-inputs';
import { type Field, fieldAt, valueIn, VALUES_IN_WORD } from './values';

/** A few runs do not show all the variation of a kernel. A result may vary this many times as much as they did. */
const VARIATION_MARGIN = 4;
/** Results count as one set of values in another order if no more than this many words have no partner. */
const MAX_UNPAIRED = 16;
const HASH_BITS = 20;
const SCALE_SAMPLES = 4096;

/** At least this many words of one array have no partner in the other. */
function unpaired(a: Uint32Array, b: Uint32Array): number {
  const surplus = new Int32Array(2 ** HASH_BITS);
  const hash = (word: number): number => Math.imul(word ^ (word >>> 15), 0x9e3779b1) >>> (32 - HASH_BITS);
  for (let i = 0; i < a.length; i++) {
    surplus[hash(a[i])]++;
    surplus[hash(b[i])]--;
  }
  return surplus.reduce((total, count) => total + Math.max(0, count), 0);
}

export class Expected {
  /** How the original's own runs differed: by how much in each field, in how many values, and but for their order. */
  readonly #spreads = new Map<Field, number>();
  #varying = 0;
  #unpaired = 0;
  #scales: Map<Field, number> | undefined;

  constructor(
    private readonly before: Uint32Array,
    readonly words: Uint32Array,
    private readonly contents: Contents,
  ) {}

  /** Takes the result of a further run of the original. */
  learn(other: Uint32Array): void {
    let varying = 0;
    this.#forEachDifference(other, (field, expected, actual) => {
      varying++;
      this.#spreads.set(
        field,
        Math.max(this.#spreads.get(field) ?? 0, Math.abs(actual - expected) || Infinity),
      );
    });
    this.#varying = Math.max(this.#varying, varying);
    if (varying > 0) this.#unpaired = Math.max(this.#unpaired, unpaired(this.words, other));
  }

  compare(other: Uint32Array, tolerance: Tolerance): Agreement {
    if (isEqual(this.words, other)) return { level: 'same' };
    const scales = (this.#scales ??= this.#findScales());
    let [error, wrong, unexplained] = [0, 0, 0];
    let first: Agreement['first'];
    this.#forEachDifference(other, (field, expected, actual, offset) => {
      const distance = Math.abs(actual - expected) || Infinity;
      const { scalar } = field;
      const isFloat = scalar === 'f32' || scalar === 'f16';
      const relative = distance / (Math.abs(expected) + (scales.get(field) ?? 0));
      if (isFloat) error = Math.max(error, relative >= 0 ? relative : Infinity);
      if (isFloat ? relative <= tolerance[scalar] : scalar === 'unorm8' && distance <= 1) return;
      wrong++;
      if (distance <= VARIATION_MARGIN * (this.#spreads.get(field) ?? 0))
        first ??= { offset, expected: `${expected}`, actual: `${actual}` };
      else if (unexplained++ === 0) first = { offset, expected: `${expected}`, actual: `${actual}` };
    });
    if (wrong === 0) return { level: 'close', error };
    const left = unpaired(this.words, other);
    const variesInOrder = this.#unpaired <= MAX_UNPAIRED && this.#varying > VARIATION_MARGIN * this.#unpaired;
    const isUsual = variesInOrder
      ? left <= VARIATION_MARGIN * this.#unpaired
      : unexplained === 0 && wrong <= VARIATION_MARGIN * this.#varying;
    if (isUsual) return { level: 'varies' };
    return {
      level: 'differs',
      ...(Number.isFinite(error) && error > 0 && { error }),
      wrong,
      first,
      isReordered: left === 0,
    };
  }

  /** Two NaNs are equal, and so are the two zeros. */
  #forEachDifference(
    other: Uint32Array,
    visit: (field: Field, expected: number, actual: number, offset: number) => void,
  ): void {
    const { words, contents } = this;
    for (let i = 0; i < words.length; i++) {
      const field = words[i] !== other[i] && fieldAt(contents, 4 * i);
      if (!field) continue;
      const parts = VALUES_IN_WORD[field.scalar];
      for (let part = 0; part < parts; part++) {
        const [expected, actual] = [valueIn(words[i], field, part), valueIn(other[i], field, part)];
        if (expected !== actual && !Object.is(expected, actual))
          visit(field, expected, actual, 4 * (i + part / parts));
      }
    }
  }

  /** The usual size of the values that the kernel wrote in each field. A sum near 0 has the error of its larger terms. */
  #findScales(): Map<Field, number> {
    const { words, before, contents } = this;
    const changed = words.reduce((count, word, i) => count + Number(word !== before[i]), 0);
    const stride = Math.ceil((changed || words.length) / SCALE_SAMPLES) | 1;
    const sizes = new LazyMap((_: Field): number[] => []);
    for (let i = 0, seen = 0; i < words.length; i++) {
      if ((changed > 0 && words[i] === before[i]) || seen++ % stride > 0 || words[i] === FILLER) continue;
      const field = fieldAt(contents, 4 * i);
      const size = field && Math.abs(valueIn(words[i], field, 0));
      if (size && size < Infinity) sizes.of(field).push(size);
    }
    return new Map([...sizes].map(([field, values]) => [field, median(values)]));
  }
}
