// Reads the logs and the profiles that the command's sessions of onnxruntime have left.

import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { LOG_SUFFIX, type LoggedRun } from './log';
import { type Profile, ProfileParser } from './profile';

export interface Run extends Pick<LoggedRun, 'pid' | 'profiled' | 'slowed' | 'shapes'> {
  startNs: bigint;
  endNs: bigint;
  /** For each of its dispatches in the trace, the id of the kernel's name. */
  kernels: number[];
  /** Other work was submitted at the same time, so `kernels` may not be all its own. */
  overlaps: boolean;
  /** One for each of `kernels`, once they have been matched. */
  operators?: string[];
}

export interface Session {
  runs: Run[];
  /** Undefined if it was not written to its end. */
  profile: Profile | undefined;
}

/** A program's own profile may be too long for one string. */
async function readProfile(path: string): Promise<Profile | undefined> {
  const parser = new ProfileParser();
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity }))
    parser.add(line);
  return parser.profile;
}

function readLog(path: string): Run[] {
  // What follows the last line break is empty, or was cut short.
  const lines = readFileSync(path, 'utf8').split('\n').slice(0, -1);
  return lines.map((line) => {
    const run = JSON.parse(line) as LoggedRun;
    return { ...run, startNs: BigInt(run.startNs), endNs: BigInt(run.endNs), kernels: [], overlaps: false };
  });
}

export async function readSessions(folder: string): Promise<Session[]> {
  const files = readdirSync(folder);
  const profiles = new Map(files.map((file) => [file.split('_')[0], join(folder, file)]));
  const sessions = [];
  for (const log of files.filter((file) => file.endsWith(LOG_SUFFIX))) {
    const profile = profiles.get(basename(log, LOG_SUFFIX));
    sessions.push({
      runs: readLog(join(folder, log)),
      profile: profile ? await readProfile(profile) : undefined,
    });
  }
  return sessions;
}
