import type { SourceLocation } from '../model/types';
import { type Callee, captureStack, scriptOf } from '../util/capture-stack';
import { placeOfCall } from '../util/source-maps/places';

export type { Callee };

/**
 * The location from which `callee` was called, as a trace records it. This takes microseconds, so it is done once for
 * each name.
 */
export function callSiteOf(callee: Callee): SourceLocation | undefined {
  const site = captureStack(callee, 1).at(0);
  const script = site && scriptOf(site);
  return script ? placeOfCall(site, script) : undefined;
}
