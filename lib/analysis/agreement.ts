// How well the outputs of two runs of a kernel agree.

import { formatCounted } from '../util/text';

/** By how much a float may differ, as a fraction of its own size plus the usual size of its neighbours. */
export interface Tolerance {
  readonly f32: number;
  readonly f16: number;
}

export const DEFAULT_TOLERANCE: Tolerance = { f32: 1e-4, f16: 1e-2 };

/** Best first: equal bits, within the tolerance, within what the original's own runs differ by, and none of those. */
const LEVELS = ['same', 'close', 'varies', 'differs'] as const;

export interface Agreement {
  readonly level: (typeof LEVELS)[number];
  /** The largest difference of a float, on the scale of the tolerance. */
  readonly error?: number;
  /** The rest is there if it differs. `resource` is an index into the capture's resources. */
  readonly resource?: number;
  readonly wrong?: number;
  /** The values are text, because JSON has no NaN. One that was never written is null. */
  readonly first?:
    { readonly offset: number; readonly expected: string | null; readonly actual: string | null } | undefined;
  readonly isReordered?: boolean;
  /** It differs only on the second set of inputs. */
  readonly onOtherInputs?: boolean;
}

export function worstOf(all: readonly Agreement[]): Agreement {
  const rank = ({ level }: Agreement): number => LEVELS.indexOf(level);
  return all.toSorted((a, b) => rank(b) - rank(a) || (b.error ?? 0) - (a.error ?? 0))[0] ?? { level: 'same' };
}

/** A clause for one that differs. `name` is that of its resource, and `firstName` that of the first wrong value. */
export function describeDifference(
  { wrong = 0, first, error, isReordered, onOtherInputs }: Agreement,
  name: string,
  firstName: string,
): string {
  const { expected, actual } = first!;
  const example =
    actual === null
      ? 'is never written'
      : expected === null
        ? 'should not be written'
        : `is ${actual} in place of ${expected}`;
  const rest = isReordered
    ? ', and it has the same values in another order'
    : error && actual && expected
      ? `, and the largest error is ${error.toExponential(1)}`
      : '';
  const when = onOtherInputs ? 'once the captured data is changed, so that no result is right by luck, ' : '';
  return `${when}${name} differs in ${formatCounted(wrong, 'value')}: ${firstName} ${example}${rest}`;
}
