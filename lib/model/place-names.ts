// The short names of functions and lines, for messages and graphs.

import { basename } from 'node:path';
import { shortName } from '../util/text';
import { formatLocation } from './stacks';
import type { SourceLocation } from './types';

/** As in "app.mjs:12". */
export function describeLine(place: SourceLocation): string {
  const file = shortName(place.file.startsWith('node:') ? place.file : basename(place.file));
  return place.line > 0 ? formatLocation(place, file) : file;
}

/** A function without a name is known by its place, as in "(anonymous) app.mjs:12". */
export function functionName(place: SourceLocation): string {
  return place.function ?? `(anonymous) ${describeLine(place)}`.trimEnd();
}

export function describePlace(place: SourceLocation, line = place.line): string {
  // V8 has the code outside all functions as a function without a name, which begins in the first line.
  if (!place.function && line === 1 && (place.column ?? 1) === 1)
    return `the top level of ${describeLine({ file: place.file, line: 0 })}`;
  // A column is that of the function's start.
  const where = describeLine(line === place.line ? place : { file: place.file, line });
  return place.function ? `${shortName(place.function)} (${where})` : where;
}
