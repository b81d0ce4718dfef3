// The names of a trace's files.

import { rmSync } from 'node:fs';
import { extname } from 'node:path';
import { OLDER_SUFFIX } from './records';

/** Adds a number to a path, as in "app-2.gputrace". Number 1 leaves the path as it is. */
export function numbered(path: string, number: number): string {
  const extension = extname(path);
  return number > 1 ? `${path.slice(0, path.length - extension.length)}-${number}${extension}` : path;
}

/** Call this when a trace is replaced. A reader would otherwise take the old trace's older half for the new one's. */
export function removeOlderHalf(path: string): void {
  try {
    rmSync(path + OLDER_SUFFIX);
  } catch {
    // Usually there is none.
  }
}
