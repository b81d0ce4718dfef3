// The names of a trace's files.

import { rmSync } from 'node:fs';
import { extname } from 'node:path';
import { OLDER_SUFFIX } from './records';

/** Adds a number to a path, as in "app-2.gputrace". Number 1 leaves the path as it is. */
export function numbered(path: string, number: number): string {
  const extension = extname(path);
  return number > 1 ? `${path.slice(0, path.length - extension.length)}-${number}${extension}` : path;
}

/** The name of a file that a trigger saved. Its group is the time, which sorts as text. */
export const TRIGGERED_FILE =
  /^(?:slow-zone|slow-frame|device-lost)-(\d{8}-\d{6}-\d{3})-[\da-f]{4}\.gputrace$/;

/** The time is UTC. Processes that share a folder may have the same pid, so a random number tells them apart. */
export function triggeredFile(trigger: 'slow-zone' | 'slow-frame' | 'device-lost'): string {
  const time = new Date().toISOString().slice(0, -1).replace(/[-:]/g, '').replace(/[T.]/g, '-');
  return `${trigger}-${time}-${crypto.randomUUID().slice(0, 4)}.gputrace`;
}

/** Call this when a trace is replaced. A reader would otherwise take the old trace's older half for the new one's. */
export function removeOlderHalf(path: string): void {
  try {
    rmSync(path + OLDER_SUFFIX);
  } catch {
    // Usually there is none.
  }
}
