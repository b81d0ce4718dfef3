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
  /** The values are text, because JSON has no NaN. */
  readonly first?:
    { readonly offset: number; readonly expected: string; readonly actual: string } | undefined;
  readonly isReordered?: boolean;
  /** It differs only on the second set of inputs. */
  readonly onOtherInputs?: boolean;
}

export function worstOf(all: readonly Agreement[]): Agreement {
  const rank = ({ level }: Agreement): number => LEVELS.indexOf(level);
  return all.toSorted((a, b) => rank(b) - rank(a) || (b.error ?? 0) - (a.error ?? 0))[0] ?? { level: 'same' };
}

const shortNumber = (text: string): string =>
  /^-?\d{1,10}$/.test(text) ? text : `${Number(Number(text).toPrecision(7))}`;

/** A clause for one that differs. `name` is that of its resource. */
export function describeDifference(
  { wrong = 0, first, error, isReordered, onOtherInputs }: Agreement,
  name: string,
): string {
  const example = first
    ? `: at byte ${first.offset} it has ${shortNumber(first.actual)} for ${shortNumber(first.expected)}`
    : '';
  return (
    (onOtherInputs ? 'on a second set of inputs, ' : '') +
    `${name} differs in ${formatCounted(wrong, 'value')}${example}` +
    (isReordered
      ? ', and has the same values in another order'
      : error
        ? `, and the largest error is ${error.toExponential(1)}`
        : '')
  );
}
