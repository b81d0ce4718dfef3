// What the original kernel leaves in one resource, and how near to that another result must be.

import type { Agreement, Tolerance } from '../../analysis/agreement';
import { isEqual } from '../../capture/format';
import { sorted } from '../../stats/estimate';
import { LazyMap } from '../../util/lazy-map';
import type { Contents } from '../../wgsl/memory-layout';
import { FILLER } from './other-inputs';
import { elementAt, type Field, fieldAt, valueIn, VALUES_IN_WORD } from './values';

/** A few runs do not show all the variation of a kernel. A result may vary this many times as much as they did. */
const VARIATION_MARGIN = 4;
/** Results count as one set of values in another order if no more than this many elements have no partner. */
const MAX_UNPAIRED = 16;
const ONE_WORD = { stride: 4, at: 0 };
const HASH_BITS = 18;
const SCALE_SAMPLES = 4096;
/** A low one, of distinct values, so that a marker such as 1e30 does not count as usual. */
const SCALE_QUANTILE = 0.1;
/** A field whose floats are all smaller than this holds the bits of integers. */
const LEAST_NORMAL = 2 ** -126;

/** How many elements differ, and how many of those at least have no equal elsewhere in the other array. */
function countDifferences(
  a: Uint32Array,
  b: Uint32Array,
  contents: Contents,
): { changed: number; unpaired: number } {
  const surplus = new Int32Array(2 ** HASH_BITS);
  const hash = (words: Uint32Array, start: number, end: number): number => {
    let sum = 0;
    for (let i = start; i < end; i++)
      if (end - start === 1 || fieldAt(contents, 4 * i))
        sum = Math.imul((sum >>> 15) ^ sum ^ words[i] ^ (words[i] >>> 15), 0x9e3779b1);
    return sum >>> (32 - HASH_BITS);
  };
  const isFlat = 'stride' in contents && contents.stride === 4;
  let changed = 0;
  for (let i = 0; i < a.length; i++) {
    if (a[i] === b[i]) continue;
    const { stride, at } = (!isFlat && elementAt(contents, 4 * i)) || ONE_WORD;
    const start = i - Math.floor(at / 4);
    const end = Math.max(i + 1, Math.min(a.length, start + Math.floor(stride / 4)));
    changed++;
    surplus[hash(a, start, end)]++;
    surplus[hash(b, start, end)]--;
    i = end - 1;
  }
  return { changed, unpaired: surplus.reduce((total, count) => total + Math.max(0, count), 0) };
}

const isReordering = (changed: number, unpaired: number): boolean =>
  unpaired <= MAX_UNPAIRED && changed > VARIATION_MARGIN * unpaired;

const shown = (value: number, word: number): string | null =>
  word === FILLER ? null : `${Number.isInteger(value) ? value : Number(value.toPrecision(7))}`;

export class Expected {
  /** How the original's own runs differed: by how much in each field, in how many values, and as countDifferences() says. */
  readonly #spreads = new Map<Field, number>();
  #varying = 0;
  #changed = 0;
  #unpaired = 0;
  #scales: Map<Field, number> | undefined;

  constructor(
    private readonly before: Uint32Array,
    readonly words: Uint32Array,
    private readonly contents: Contents,
  ) {}

  /** Takes the result of a further run of the original. */
  learn(other: Uint32Array): void {
    const { changed, unpaired } = countDifferences(this.words, other, this.contents);
    [this.#changed, this.#unpaired] = [Math.max(this.#changed, changed), Math.max(this.#unpaired, unpaired)];
    if (isReordering(changed, unpaired)) return;
    let varying = 0;
    this.#forEachDifference(other, (field, expected, actual) => {
      const distance = Math.abs(actual - expected) || Infinity;
      this.#varying = Math.max(this.#varying, ++varying);
      if (distance > (this.#spreads.get(field) ?? 0)) this.#spreads.set(field, distance);
    });
  }

  compare(other: Uint32Array, tolerance: Tolerance): Agreement {
    if (isEqual(this.words, other)) return { level: 'same' };
    const { unpaired } = countDifferences(this.words, other, this.contents);
    const variesInOrder = isReordering(this.#changed, this.#unpaired);
    if (variesInOrder && unpaired <= VARIATION_MARGIN * this.#unpaired) return { level: 'varies' };

    const scales = (this.#scales ??= this.#findScales());
    let [error, different, wrong, isUsual] = [0, 0, 0, !variesInOrder];
    let first: Agreement['first'];
    this.#forEachDifference(other, (field, expected, actual, offset) => {
      const { scalar } = field;
      different++;
      const distance = Math.abs(actual - expected) || Infinity;
      if (scalar === 'f32' || scalar === 'f16') {
        const size = Math.abs(expected) + (scales.get(field) ?? 0);
        const relative = size < LEAST_NORMAL ? Infinity : distance / size;
        error = Math.max(error, relative >= 0 ? relative : Infinity);
        if (relative <= tolerance[scalar]) return;
      } else if (scalar === 'unorm8' && distance <= 1) {
        return;
      }
      wrong++;
      isUsual &&= distance <= VARIATION_MARGIN * (this.#spreads.get(field) ?? 0);
      const at = offset >>> 2;
      first ??= { offset, expected: shown(expected, this.words[at]), actual: shown(actual, other[at]) };
    });
    if (wrong === 0) return different === 0 ? { level: 'same' } : { level: 'close', error };
    if (isUsual && wrong <= VARIATION_MARGIN * this.#varying) return { level: 'varies' };
    return {
      level: 'differs',
      ...(error > 0 && error < Infinity && { error }),
      wrong,
      first,
      isReordered: unpaired === 0,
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
        const expected = valueIn(words[i], field, part);
        const actual = valueIn(other[i], field, part);
        if (expected !== actual && !Object.is(expected, actual))
          visit(field, expected, actual, 4 * (i + part / parts));
      }
    }
  }

  /** The usual size of the values that the kernel wrote in each field. A sum near 0 has the error of its larger terms. */
  #findScales(): Map<Field, number> {
    const { words, before, contents } = this;
    let changed = 0;
    for (let i = 0; i < words.length; i++) if (words[i] !== before[i]) changed++;
    const stride = Math.ceil((changed || words.length) / SCALE_SAMPLES) | 1;
    const sizes = new LazyMap((_: Field) => new Set<number>());
    for (let i = 0, seen = 0; i < words.length; i++) {
      if ((changed > 0 && words[i] === before[i]) || seen++ % stride > 0 || words[i] === FILLER) continue;
      const field = fieldAt(contents, 4 * i);
      const size = field && Math.abs(valueIn(words[i], field, 0));
      if (size && size < Infinity) sizes.of(field).add(size);
    }
    return new Map(
      [...sizes].map(([field, values]) => [
        field,
        sorted([...values])[Math.floor(SCALE_QUANTILE * values.size)],
      ]),
    );
  }
}
