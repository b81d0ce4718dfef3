import { basename } from 'node:path';
import type { SourceLocation } from '../../model/types';
import { printable } from '../../util/text';
import type { Evidence } from './evidence';

const MAX_FUNCTIONS = 10;
const MAX_LENGTH = 60;

/** A JavaScript function that ran while the GPU was idle. `line` is where it begins. */
export interface HotFunction extends SourceLocation {
  /** An estimate from samples. It includes the runtime's and addons' functions that it called. */
  idleNs: number;
  /** The line in which most of that time was spent, if the samples say. */
  hottestLine?: number;
  /** For a library's function, the function of the program from which it was mostly reached. */
  caller?: SourceLocation;
}

/** The costliest first. A function that ran in several processes is listed once. */
export function hotFunctions({ functions }: Evidence): HotFunction[] {
  const merged = new Map<string, HotFunction>();
  for (const [place, { ns, lines, callers }] of [...functions].sort((a, b) => b[1].ns - a[1].ns)) {
    const key = JSON.stringify(place);
    const known = merged.get(key);
    if (known) known.idleNs += ns;
    else
      merged.set(key, {
        ...place,
        idleNs: ns,
        hottestLine: lines.largest() || undefined,
        caller: callers.largest(),
      });
  }
  return [...merged.values()].sort((a, b) => b.idleNs - a.idleNs).slice(0, MAX_FUNCTIONS);
}

/** As in "app.mjs:12". */
export function describeLine({ file, line }: SourceLocation): string {
  return (
    printable(file.startsWith('node:') ? file : basename(file), MAX_LENGTH) + (line > 0 ? `:${line}` : '')
  );
}

function describePlace(place: SourceLocation, line = place.line): string {
  // V8 has the code outside all functions as a function without a name, which begins in the first line.
  if (!place.function && line === 1) return `the top level of ${describeLine({ file: place.file, line: 0 })}`;
  const where = describeLine({ file: place.file, line });
  return place.function ? `${printable(place.function, MAX_LENGTH)} (${where})` : where;
}

/** As in "decode (codec.js:80), called from main (app.mjs:12)". */
export function describeFunction(hot: HotFunction): string {
  return (
    describePlace(hot, hot.hottestLine) + (hot.caller ? `, called from ${describePlace(hot.caller)}` : '')
  );
}
