// A second set of inputs, on which a variant cannot pass by luck. The captured ones may be all zeros, and the captured
// outputs often hold the right answer before the dispatch, from the one before it.

import { isEqual } from '../../capture/format';
import { Random } from '../../util/random';
import type { Contents } from '../../wgsl/memory-layout';
import { fieldAt, isInArray } from './values';

/** No kernel is likely to write it, and it is a finite number in every format. */
export const FILLER = 0x5a5a5a5a;

/** A smaller array may hold sizes or other parameters. */
const MIN_DATA_WORDS = 64;

/** How the original kernel uses a resource. */
export interface Use {
  readonly contents: Contents;
  readonly isRead: boolean;
  readonly isWritten: boolean;
}

/** Gives each float in an array a value from 0.5 to 1. */
function withRandomFloats(words: Uint32Array, contents: Contents, random: Random): Uint32Array {
  const other = words.slice();
  for (let i = 0; i < other.length; i++) {
    const scalar = isInArray(contents, 4 * i) && fieldAt(contents, 4 * i)?.scalar;
    const noise = random.fraction() * 2 ** 32;
    if (scalar === 'f32') other[i] = 0x3f000000 | (noise >>> 9);
    else if (scalar === 'f16') other[i] = 0x38003800 | ((noise >>> 6) & 0x03ff03ff);
  }
  return other;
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
  if (use.isWritten && !use.isRead) return new Uint32Array(before.length).fill(FILLER);
  const saysLittle = isUniform(before) || (use.isWritten && after !== undefined && isEqual(before, after));
  return saysLittle && before.length >= MIN_DATA_WORDS
    ? withRandomFloats(before, use.contents, new Random(seed))
    : before;
}
