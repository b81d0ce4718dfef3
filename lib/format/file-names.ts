// The names of a trace's files.

import { rmSync } from 'node:fs';
import { extname } from 'node:path';
import { OLDER_SUFFIX } from './records';

/** As in "app-2.gputrace". The first has no number. */
export function numbered(path: string, number: number): string {
  const extension = extname(path);
  return number > 1 ? `${path.slice(0, path.length - extension.length)}-${number}${extension}` : path;
}

/** For a trace that has been replaced: a reader would take the earlier one's older half for its own. */
export function removeOlderHalf(path: string): void {
  try {
    rmSync(path + OLDER_SUFFIX);
  } catch {
    // There seldom is one.
  }
}
