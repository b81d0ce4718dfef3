import type { CpuTime } from '../../model/catalog';
import type { Claim } from './causes';

/**
 * Divides `ns` of the time between two readings of a thread's CPU clock. The clock does not say when in between the
 * thread ran, so running and waiting each get only what is theirs in any order, and the rest is unknown.
 */
export function claimsOfCpuTime({ timeNs, endNs, cpuNs }: CpuTime, ns: number): Claim[] {
  const ranNs = Math.max(0, ns - Math.max(0, endNs - timeNs - cpuNs));
  const waitedNs = Math.max(0, ns - cpuNs);
  const claims: Claim[] = [
    { cause: 'cpu', ns: ranNs },
    { cause: 'waiting', ns: waitedNs },
    { cause: 'unknown', ns: ns - ranNs - waitedNs, why: 'mixed' },
  ];
  return claims.filter((claim) => claim.ns > 0);
}
