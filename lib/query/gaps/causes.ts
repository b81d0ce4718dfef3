// What a moment between the first submit and the last completion can be spent on.

import type { DropReason } from '../../format/records';
import type { HostSpan } from '../../model/catalog';

export const CAUSES = [
  'gpu',
  'compile',
  'readback',
  'upload',
  'allocation',
  'submit',
  'javascript',
  'gc',
  'sleep',
  'display',
  'untimed',
  'tracer',
  'unknown',
  'recording',
  'cpu',
  'waiting',
] as const;
export type Cause = (typeof CAUSES)[number];

export const CAUSE_NAMES: Record<Cause, string> = {
  gpu: 'GPU work',
  compile: 'compiling',
  readback: 'reading back',
  upload: 'uploading',
  allocation: 'allocating',
  submit: 'submitting',
  javascript: 'JavaScript',
  gc: 'garbage collection',
  sleep: 'sleep',
  display: 'waiting for the display',
  untimed: 'possibly untimed GPU work',
  tracer: 'tracing',
  unknown: 'unknown',
  recording: 'recording commands',
  cpu: 'host code',
  waiting: 'waiting off the CPU',
};

/** The times of these causes come from samples, or from clocks that are read only now and then, and so are estimates. */
export const SAMPLED_CAUSES: readonly Cause[] = [
  'javascript',
  'gc',
  'sleep',
  'tracer',
  'recording',
  'cpu',
  'waiting',
];

/**
 * Why a cause is unknown.
 * - unsampled: nothing says what the thread did that submitted next.
 * - runtime: that thread was inside Node or a native addon, with no JavaScript on its stack.
 * - mixed: that thread both ran and waited between two readings of its CPU clock, and only some of that is in the gap.
 * - submitted: the work had been submitted, and did not start.
 */
export type Unknown = 'unsampled' | 'runtime' | 'mixed' | 'submitted';

/** A part of an idle gap, and what it is put down to. */
export interface Claim {
  readonly cause: Cause;
  readonly ns: number;
  readonly span?: HostSpan;
  readonly why?: Unknown;
  /** For the cause `untimed`, if the trace says. */
  readonly reason?: DropReason;
}

export function zeroForEachCause(): Record<Cause, number> {
  return Object.fromEntries(CAUSES.map((cause) => [cause, 0])) as Record<Cause, number>;
}

export function timesOfClaims(claims: readonly Claim[]): Record<Cause, number> {
  const timesNs = zeroForEachCause();
  for (const { cause, ns } of claims) timesNs[cause] += ns;
  return timesNs;
}

/** On a tie, this gives the one that comes first in CAUSES. */
export function largestCause(timesNs: Record<Cause, number>): Cause {
  return CAUSES.reduce((largest, cause) => (timesNs[cause] > timesNs[largest] ? cause : largest));
}
