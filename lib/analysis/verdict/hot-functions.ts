import { describePlace } from '../../model/place-names';
import type { SourceLocation } from '../../model/types';
import type { Evidence } from './evidence';

const MAX_FUNCTIONS = 10;

/** A JavaScript function that ran while the GPU was idle. `line` is where it begins. */
export interface HotFunction extends SourceLocation {
  /** An estimate from samples. It includes the runtime's and addons' functions that it called. */
  idleNs: number;
  /** The part of that in native code, such as an addon's. */
  nativeNs: number;
  /** The line in which most of that time was spent, if the samples say. */
  hottestLine?: number;
  /** For a library's function, the function of the program from which it was mostly reached. */
  caller?: SourceLocation;
}

/** The costliest first. A function that ran in several processes is listed once. */
export function hotFunctions({ functions }: Evidence): HotFunction[] {
  const merged = new Map<string, HotFunction>();
  for (const [place, { ns, nativeNs, lines, callers }] of [...functions].sort((a, b) => b[1].ns - a[1].ns)) {
    const hottestLine = lines.largest() || undefined;
    // Functions without a name are told apart only by the line that is shown.
    const key = JSON.stringify([
      place.file,
      place.function,
      place.function ? place.line : (hottestLine ?? place.line),
      place.column,
    ]);
    if (!merged.has(key))
      merged.set(key, { ...place, idleNs: 0, nativeNs: 0, hottestLine, caller: callers.largest() });
    merged.get(key)!.idleNs += ns;
    merged.get(key)!.nativeNs += nativeNs;
  }
  return [...merged.values()].sort((a, b) => b.idleNs - a.idleNs).slice(0, MAX_FUNCTIONS);
}

/** As in "decode (codec.js:80), called from main (app.mjs:12)". */
export function describeFunction(hot: HotFunction): string {
  const native = hot.nativeNs > hot.idleNs / 2 ? 'the native calls of ' : '';
  return (
    native +
    describePlace(hot, hot.hottestLine) +
    (hot.caller ? `, called from ${describePlace(hot.caller)}` : '')
  );
}
