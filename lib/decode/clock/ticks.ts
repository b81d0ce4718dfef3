/** The most that two healthy clocks are taken to drift apart, before their drift is measured. */
export const MAX_DRIFT = 200e-6;

/** How many values a counter has, by its number of bits. It is a table, because a power is slow to compute. */
export const RANGES = Array.from({ length: 65 }, (_, bits) => 2 ** bits);

/**
 * The ticks from one reading of a counter to another. They are subtracted as integers, because a double holds a
 * large reading only roughly. A counter of few bits may have wrapped any number of times: the answer is the
 * one nearest to `expected`.
 */
export function ticksBetween(from: bigint, to: bigint, validBits: number, expected: number): number {
  const nearest = Number(BigInt.asIntN(validBits, to - from));
  const range = RANGES[validBits];
  return nearest + Math.round((expected - nearest) / range) * range;
}

/** A host time, and a bound on how far it is from the truth. */
export interface Placement {
  hostNs: number;
  errorNs: number;
}
