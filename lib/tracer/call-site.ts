import type { SourceLocation } from '../model/types';
import { type Callee, captureStack } from '../util/capture-stack';
import { originalLocation, toPath } from '../util/source-maps';

export type { Callee };

/**
 * Reads the location from a formatted stack trace. Test runners compile in memory, and apply their source maps only
 * in Error.prepareStackTrace.
 */
function locationFromFormattedStack(callee: Callee): SourceLocation | undefined {
  const stack = Error.prepareStackTrace && captureStack(callee, 1, Error.prepareStackTrace);
  const match = typeof stack === 'string' ? /at (?:.*? \()?(.+):(\d+):\d+\)?$/.exec(stack) : null;
  return match ? { file: toPath(match[1]), line: Number(match[2]) } : undefined;
}

/**
 * The location from which `callee` was called, through source maps. This takes microseconds, so it is done once for
 * each name.
 */
export function callSiteOf(callee: Callee): SourceLocation | undefined {
  const frames = captureStack(callee, 1, (_, sites) => sites);
  const site = Array.isArray(frames) ? (frames[0] as NodeJS.CallSite | undefined) : undefined;
  const name = site?.getFileName();
  if (!site || !name) return undefined;
  const [file, line] = [toPath(name), site.getLineNumber() ?? 0];
  const place = originalLocation(file, line, site.getColumnNumber() ?? 0) ??
    locationFromFormattedStack(callee) ?? { file, line };
  return { file: place.file, line: place.line, function: site.getFunctionName() ?? undefined };
}
