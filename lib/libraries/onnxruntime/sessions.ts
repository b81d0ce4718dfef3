// Reads the logs and the profiles that the command's sessions of onnxruntime have left.

import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { LOG_SUFFIX, type LoggedRun } from './log';

/** A dispatch as the profile lists it. */
export interface ProfiledDispatch {
  /** The name of its node in the graph, or for a node without a name, its type. */
  operator: string;
  /** onnxruntime's key for the pipeline. */
  pipeline: string;
}

export interface Profile {
  /** Those of all the profiled runs, in order. */
  dispatches: ProfiledDispatch[];
  /** Whether the data decides which nodes run. */
  branches: boolean;
}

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

const DISPATCH = /"cat" ?: ?"Api"/;
const BRANCH =
  /"op_name" ?: ?"(If|Loop|Scan|SequenceMap|BeamSearch|WhisperBeamSearch|GreedySearch|Sampling)"/;

function readDispatch(line: string): ProfiledDispatch {
  const event = JSON.parse(line.replace(/,$/, '')) as { name?: string; args?: { cache_key?: string } };
  // The name is that of the node, its type and its shader, joined by "&". The first may hold that character too.
  const [, node, type] = /^(.*)&([^&]+)&[^&]*$/s.exec(event.name ?? '') ?? [];
  const pipeline = event.args?.cache_key;
  if (!type || !pipeline) throw new Error('its profile has another format in this version');
  return { operator: node || type, pipeline };
}

/** A profile has one event on each line. A program's own may be too long for one string. */
async function readProfile(path: string): Promise<Profile | undefined> {
  const profile: Profile = { dispatches: [], branches: false };
  // Each line is read when the next has come, because the last may have been cut short.
  let last = '';
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
    if (DISPATCH.test(last)) profile.dispatches.push(readDispatch(last));
    else profile.branches ||= BRANCH.test(last);
    last = line;
  }
  return last === ']' ? profile : undefined;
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
