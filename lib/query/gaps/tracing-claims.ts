// Most of the tracer's work on the host comes in steps that are too short for a span. A submission says only how long
// those took in all, so this takes that time from the causes under which it would be counted.

import { sum } from '../../util/sum';
import type { Cause, Claim } from './causes';

/** The tracer's steps lie in the program's code and in its submits. What is left lies in waits, in which it reads results. */
const HIDING_PLACES: readonly (readonly Cause[])[] = [
  ['javascript', 'cpu', 'recording', 'unknown', 'submit'],
  ['readback'],
];

export const tracingNsOf = (claims: readonly Claim[]): number =>
  sum(claims.map(({ cause, ns }) => (cause === 'tracer' ? ns : 0)));

/** Gives the cause `tracer` up to `tracingNs` of a gap, counting what its spans have claimed already. */
export function claimTracing(claims: Claim[], tracingNs: number): Claim[] {
  let leftNs = Math.floor(tracingNs - tracingNsOf(claims));
  let takenNs = 0;
  for (const causes of HIDING_PLACES) {
    if (leftNs <= 0) break;
    const hides = ({ cause }: Claim): boolean => causes.includes(cause);
    const share = Math.min(1, leftNs / sum(claims.filter(hides).map(({ ns }) => ns)));
    claims = claims.map((claim) => {
      const ns = hides(claim) ? Math.floor(share * claim.ns) : 0;
      takenNs += ns;
      return ns === 0 ? claim : { ...claim, ns: claim.ns - ns };
    });
    leftNs = share < 1 ? 0 : leftNs - takenNs;
  }
  return takenNs > 0 ? [...claims.filter(({ ns }) => ns > 0), { cause: 'tracer', ns: takenNs }] : claims;
}
