// What the counts give reason to experiment with.

import { sum } from '../../util/sum';
import type { AccessProfile } from '../../wgsl/access-profile';
import type { Profile } from '../../wgsl/profile';

const MIN_SPREAD = 1.9;
const MIN_ATOMICS_ON_A_WORD = 32;

export const isScattered = ({ spread, kind, runs }: AccessProfile): boolean =>
  runs > 0 && kind !== 'atomic' && spread >= MIN_SPREAD;

export const isContended = ({ kind, runs, words }: AccessProfile): boolean =>
  kind === 'atomic' && runs > 0 && runs >= MIN_ATOMICS_ON_A_WORD * words;

/** The part of the operations of warps in which a lane takes part. */
export function activeShareOf({ lines }: Profile): number {
  const operations = sum(lines.map((line) => line.operations));
  return operations / (operations + sum(lines.map((line) => line.idleOperations))) || 1;
}

export const askedBytesOf = ({ runs, bytes }: AccessProfile): number => runs * bytes;

/** In whole sectors. A read that neighbours share counts for each of them, as it does in the bytes that are asked for. */
export const fetchedBytesOf = (access: AccessProfile): number =>
  askedBytesOf(access) * Math.max(1, access.spread);
