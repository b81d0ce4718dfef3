// Says in a few words what one idle gap went to.

import { isSampled } from '../../model/host-spans';
import { stackFrom } from '../../model/stacks';
import { printable } from '../../util/text';
import { type Cause, type Claim, largestCause, timesOfClaims } from './causes';
import type { IdleTime } from './explain-gap';
import { describePlace } from './hot-functions';
import { describeUnknown, describeUntimed } from './message';
import { Tally } from './tally';

const MAX_NAME_LENGTH = 60;

export interface GapSummary {
  readonly startNs: number;
  readonly endNs: number;
  readonly timesNs: Record<Cause, number>;
  /** What most of the gap went to. */
  readonly cause: Cause;
  /** It names the call or the function, or says why the cause is unknown. It may be empty. */
  readonly detail: string;
}

/** What is known of the thread that ended a gap. */
interface Sampling {
  /** Some thread of its process has samples. */
  readonly hasSamples: boolean;
  /** Other threads have samples, but this one has none. */
  readonly isNative: boolean;
}

function detailOf(
  { cause, span, reason, why = 'unsampled' }: Claim,
  { hasSamples, isNative }: Sampling,
): string {
  if (cause === 'unknown')
    return describeUnknown(why === 'unsampled' && isNative ? 'native' : why, hasSamples);
  if (cause === 'untimed') return describeUntimed(reason);
  if (cause === 'gpu') return 'The next work had been submitted in time, and the GPU was starting it.';
  if (!span) return '';
  if (!isSampled(span)) return `chiefly in ${printable(span.name.text, MAX_NAME_LENGTH)}`;
  const running = stackFrom(span.process, span.stack)?.running;
  return running ? `chiefly in ${describePlace(running)}` : '';
}

export function summarizeGap(
  { startNs, endNs }: IdleTime,
  claims: readonly Claim[],
  sampling: Sampling,
): GapSummary {
  const timesNs = timesOfClaims(claims);
  const cause = largestCause(timesNs);
  const details = new Tally<string>();
  for (const claim of claims) if (claim.cause === cause) details.add(detailOf(claim, sampling), claim.ns);
  return { startNs, endNs, timesNs, cause, detail: details.largest() ?? '' };
}
