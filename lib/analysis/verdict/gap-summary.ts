// Says in a few words what one idle gap went to.

import type { Catalog, HostSpan, ProcessInfo } from '../../model/catalog';
import { isSampled } from '../../model/host-spans';
import { stackFrom } from '../../model/stacks';
import { shortName } from '../../util/text';
import { type Cause, type Claim, largestCause, timesOfClaims } from '../../query/gaps/causes';
import { endedByNativeThread, type Gap } from '../../query/gaps/process-gaps';
import { describePlace } from '../../model/place-names';
import { describeUnknown, describeUntimed } from './message';
import { Tally } from '../../stats/tally';

export interface GapSummary {
  readonly catalog: Catalog;
  readonly process: ProcessInfo;
  readonly startNs: number;
  readonly endNs: number;
  readonly timesNs: Record<Cause, number>;
  /** What most of the gap went to. */
  readonly cause: Cause;
  /** It names the call or the function, or says why the cause is unknown. It may be empty. */
  readonly detail: string;
  /** The call or the sample that took most of that cause's time, if there is one. */
  readonly span: HostSpan | undefined;
}

function detailOf({ cause, span, reason, why = 'unsampled' }: Claim, gap: Gap): string {
  if (cause === 'unknown')
    return describeUnknown(
      why === 'unsampled' && endedByNativeThread(gap) ? 'native' : why,
      gap.of.isSampled,
    );
  if (cause === 'untimed') return describeUntimed(reason);
  if (cause === 'gpu') return 'The next work had been submitted in time, and the GPU was starting it.';
  if (cause === 'tracer') return 'The program does not take this time untraced.';
  if (!span || cause === 'recording') return '';
  if (!isSampled(span)) return `chiefly in ${shortName(span.name.text)}`;
  const running = stackFrom(span.process, span.stack)?.running;
  return running ? `chiefly in ${describePlace(running)}` : '';
}

export function summarizeGap(gap: Gap): GapSummary {
  const { startNs, endNs, claims } = gap;
  const { catalog, process } = gap.of;
  const timesNs = timesOfClaims(claims);
  const cause = largestCause(timesNs);
  const [details, spans] = [new Tally<string>(), new Tally<HostSpan | undefined>()];
  for (const claim of claims) {
    if (claim.cause !== cause) continue;
    details.add(detailOf(claim, gap), claim.ns);
    spans.add(claim.span, claim.ns);
  }
  return {
    catalog,
    process,
    startNs,
    endNs,
    timesNs,
    cause,
    detail: details.largest() ?? '',
    span: spans.largest(),
  };
}
