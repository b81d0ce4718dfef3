// Adds the operators of onnxruntime to a finished trace as labels, so that every reader of the trace has them.

import { statSync } from 'node:fs';
import { fileRecords } from '../../format/file-records';
import { DispatchFinder } from './dispatch-finder';
import { matchOperators } from './match';
import { rewriteTrace } from './rewrite';
import { readSessions, type Run, type Session } from './sessions';

function whyUnnamed({ profile }: Session, run: Run): string {
  if (!profile) {
    return "the session's profile was not written. Release the session before its process or thread ends";
  }
  if (run.overlaps) return 'another thread used the GPU at the same time';
  if (run.profiled) return "the dispatches in the trace do not agree with those in the session's profile";
  return profile.branches
    ? 'only the first runs of a session are profiled, and its graph has branches or loops'
    : 'only the first runs of a session are profiled, and these could not be shown to repeat one of them';
}

function warningsFor(sessions: Session[]): string[] {
  const counts = new Map<string, number>();
  let traced = 0;
  for (const session of sessions) {
    for (const run of session.runs.filter(({ kernels }) => kernels.length > 0)) {
      traced++;
      if (run.operators) continue;
      const why = whyUnnamed(session, run);
      counts.set(why, (counts.get(why) ?? 0) + 1);
    }
  }
  return [...counts].map(
    ([why, count]) =>
      `The operators of onnxruntime are not named in ${count} of ${traced} runs, because ${why}.`,
  );
}

/** The profile is the only source of the names, and its cost cannot be told from the work of a run. */
function warnOfProfile(runs: Run[]): string[] {
  const traced = runs.filter(({ kernels }) => kernels.length > 0);
  const slowed = traced.filter((run) => run.slowed).length;
  if (slowed === 0) return [];
  return [
    `To name its operators, the tracer had onnxruntime profile ${slowed} of its ${traced.length} runs. Those take ` +
      "longer on the host, and each copyQueryResults and the work after it in its submit are the profile's. Judge " +
      'speed by later runs, or with --no-names.',
  ];
}

/**
 * `trace` must be one file, to which no process still writes. `folder` holds the sessions' logs and profiles. Returns
 * warnings about the runs that got no labels.
 */
export async function labelTrace(trace: string, folder: string): Promise<string[]> {
  const sessions = await readSessions(folder);
  const runs = sessions.flatMap((session) => session.runs);
  const { size } = statSync(trace);
  const finder = new DispatchFinder(runs);
  for (const part of fileRecords(trace)) {
    const found = finder.read(part);
    found?.dispatches.forEach(({ name }) => found.run.kernels.push(name!));
  }
  sessions.forEach(matchOperators);
  if (runs.some(({ operators }) => operators?.length)) rewriteTrace(trace, runs, finder.writers, size);
  return [...warningsFor(sessions), ...warnOfProfile(runs)];
}
