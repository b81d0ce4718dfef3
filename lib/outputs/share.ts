import { isNamedScope, kindNamed } from '../model/kinds';
import type { ZoneSummary } from '../model/types';

/**
 * The time from which a row's share is computed. For a zone or a label that is all the work inside it, and for any
 * other row its self time. Zones of one name may overlap, so it is capped at the time of the whole trace.
 */
export function shareNsOf(
  { kind, totalNs, selfNs }: Pick<ZoneSummary, 'kind' | 'totalNs' | 'selfNs'>,
  wholeNs: number,
): number {
  return Math.min(isNamedScope(kindNamed(kind)) ? totalNs : selfNs, wholeNs);
}
