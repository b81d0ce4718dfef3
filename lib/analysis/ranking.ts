// Ranks the variants of a kernel.

import { compareInTurns, DEFAULT_THRESHOLD_PERCENT, type Verdict } from '../stats/verdict';
import type { Triple } from '../wgsl/kernel';
import type { Constants } from '../wgsl/overrides';
import type { Agreement, Tolerance } from './agreement';
import type { Subject, Timing } from './limits/types';

export type Failure = 'differs' | 'changesInputs' | 'doesNotCompile' | 'hangs' | 'fails';

/** A variant that has been checked. */
export interface Trial {
  readonly name: string;
  /** Null for the captured code. */
  readonly file: string | null;
  readonly set: Constants;
  readonly workgroups: Triple | null;
  readonly workgroupSize: Triple | null;
  readonly status: 'ok' | Failure;
  /** How its outputs agree with the original's. */
  readonly outputs?: Pick<Agreement, 'level' | 'error'>;
  /** Why it is not ok, as a clause. */
  readonly reason?: string;
}

/** Only one that is ok has times. `ratio` is its time over the original's. */
export type RankedVariant = Trial & Partial<Timing & Verdict> & { readonly isOriginal?: true };

/** What `gpu-tracer tune --format json` prints. */
export interface Tuning extends Subject {
  readonly tolerance: Tolerance;
  /** The fastest first, with the original among them, and then those that failed. */
  readonly variants: readonly RankedVariant[];
  /** The name of the fastest of those that are surely faster than the original. */
  readonly winner: string | null;
  readonly warnings: readonly string[];
}

/** `timings` are those of the trials that are ok, and the first of those is the original. */
export function rank(
  trials: readonly Trial[],
  timings: readonly Timing[],
): Pick<Tuning, 'variants' | 'winner'> {
  const timed = trials
    .filter(({ status }) => status === 'ok')
    .map((trial, index): RankedVariant & Timing => ({
      ...trial,
      ...timings[index],
      ...(index === 0
        ? { isOriginal: true }
        : compareInTurns(timings[0], timings[index], DEFAULT_THRESHOLD_PERCENT, timings.length - 1)),
    }))
    .sort((a, b) => (a.ratio ?? 1) - (b.ratio ?? 1));
  return {
    variants: [...timed, ...trials.filter(({ status }) => status !== 'ok')],
    winner: timed.find(({ verdict }) => verdict === 'faster')?.name ?? null,
  };
}
