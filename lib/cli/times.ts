// Reads the times that the flags of `report` and `diff` take.

import { BadValue, type Parser, quantity } from './settings/values';
import { usageError } from './command';

const NANOSECONDS = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 60e9, min: 60e9, h: 3600e9 };

/** A number without a unit counts `bareNs`. The micro sign is allowed, because reports print it. */
function nanoseconds(bareNs: number, min: number, what: string): Parser<number> {
  const read = quantity({ ...NANOSECONDS, '': bareNs }, min, Number.MAX_SAFE_INTEGER, what);
  return (given) => Math.round(read(typeof given === 'string' ? given.replace(/[µμ]/, 'u') : given));
}

export const placeInTrace = nanoseconds(
  1e9,
  0,
  'a time such as 2.5 (seconds) or 250ms, or a frame such as frame:10',
);

/** It needs a unit, because 16.7 would mean seconds in every other flag. */
export const frameBudget = nanoseconds(NaN, 1, 'a time with its unit, such as 16.7ms');

/** Reads the value of a flag, and throws `ERR_USAGE` if it is wrong. */
export function readFlag<T>(flag: string, value: string, read: Parser<T>): T {
  try {
    return read(value);
  } catch (error) {
    throw error instanceof BadValue ? usageError(`--${flag} cannot be "${value}". ${error.message}`) : error;
  }
}
