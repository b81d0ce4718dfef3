// A second set of inputs, on which a variant cannot pass by luck. The captured ones may be all zeros, and the captured
// outputs often hold the right answer before the dispatch, from the one before it.

import { isEqual } from '../../capture/format';
import { Random } from '../../util/random';
import type { Contents } from '../../wgsl/memory-layout';
import { elementAt, fieldAt } from './values';

/** No kernel is likely to write it, and it is a finite number in every format. */
export const FILLER = 0x5a5a5a5a;

/** A smaller array may hold sizes or other parameters. */
const MIN_DATA_WORDS = 64;

/** How the original kernel uses a resource. */
export interface Use {
  readonly contents: Contents;
  readonly isRead: boolean;
  readonly isWritten: boolean;
  /** None of the kernel's loops could then fail to end. */
  readonly mayHaveOtherIntegers: boolean;
}

/** Whether the second half of the words holds one value only. Some sizes may come before them. */
const isUniform = (words: Uint32Array): boolean =>
  words.subarray(words.length >> 1).every((word) => word === words.at(-1));

/** Returns `before` itself where that will do. `after` is what the original made of it. */
export function otherInput(
  before: Uint32Array,
  after: Uint32Array | undefined,
  use: Use,
  seed: number,
): Uint32Array {
  const { contents, isRead, isWritten, mayHaveOtherIntegers } = use;
  if (isWritten && !isRead) return new Uint32Array(before.length).fill(FILLER);
  const [isData, isStale] = [
    before.length >= MIN_DATA_WORDS,
    isWritten && after !== undefined && isEqual(before, after),
  ];
  if (!isStale && !(isData && isUniform(before))) return before;

  // Floats get a size from 0.5 to 1. Where all were above 0, the kernel may rely on that.
  const signs = before.some((word) => word === 0 || word >= 2 ** 31) ? ~0 : 0;
  const random = new Random(seed);
  return before.map((word, i) => {
    const [scalar, noise] = [fieldAt(contents, 4 * i)?.scalar, random.fraction() * 2 ** 32];
    const isElement = isData && elementAt(contents, 4 * i) !== undefined;
    // A stale maximum or flag starts again from 0.
    if (scalar === 'integer')
      return !mayHaveOtherIntegers ? word : isStale ? 0 : isElement && !isWritten ? noise >>> 30 : word;
    if (!isElement) return word;
    if (scalar === 'f32') return 0x3f000000 | ((noise >>> 8) & 0x7fffff) | (noise & signs & 0x80000000);
    return scalar === 'f16' ? 0x38003800 | ((noise >>> 5) & 0x03ff03ff) | (noise & signs & 0x80008000) : word;
  });
}
