// Decides whether two sides are versions of one program.

import { isPlaceholder } from '../../query/row-names';
import { isCopy, isGuess, type Pair, type Pairing, shapesOf } from './pairing';

/** A hint is something that unrelated programs may also share. */
export type Evidence = 'proof' | 'hint' | 'none';

function evidenceOf(pair: Pair): Evidence {
  if (isCopy(pair.after) || isGuess(pair)) return 'none';
  const { before, after, pairedBy } = pair;
  const { name, kind, kernelNames } = after.first;
  if (kind === 'submit' || kind === 'barrier') return 'hint';
  const nameSaysNothing = pairedBy === 'position' || name.split(' / ').every(isPlaceholder);
  if (!nameSaysNothing) return 'proof';
  if (kernelNames.some((each) => before.first.kernelNames.includes(each))) return 'proof';
  if (shapesOf(before) === shapesOf(after)) return 'proof';
  // An edit of the workgroup size changes both the hash and the shape.
  return before.first.count === after.first.count ? 'hint' : 'none';
}

export function commonWork({ pairs, added, missing }: Pairing): Evidence {
  const found = new Set(pairs.map(evidenceOf));
  if (found.has('proof')) return 'proof';
  const onlyCopies = [...pairs.map(({ after }) => after), ...added, ...missing].every(isCopy);
  return found.has('hint') || (onlyCopies && pairs.length > 0) ? 'hint' : 'none';
}
