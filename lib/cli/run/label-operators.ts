// Gets the trace of a run ready for the labels of onnxruntime's operators, and has them added.

import { existsSync } from 'node:fs';
import { fileRecords } from '../../format/file-records';
import { OLDER_SUFFIX } from '../../format/records';
import { DispatchFinder } from '../../libraries/onnxruntime/dispatch-finder';
import { labelTrace } from '../../libraries/onnxruntime/label';
import { isAlive } from '../../util/is-alive';
import { waitForExit } from './late-exit';
import { joinParts } from './trace-file';

/** Throws if a traced process goes on. It would append to the old file after that had been replaced. */
async function waitForWriters(trace: string): Promise<void> {
  const finder = new DispatchFinder([]);
  for (const path of [trace + OLDER_SUFFIX, trace].filter(existsSync)) {
    for (const part of fileRecords(path)) finder.read(part);
  }
  const unended = [...finder.writers.values()].filter(({ ended }) => !ended).map(({ pid }) => pid);
  const running = await waitForExit(unended.filter(isAlive));
  if (running.length > 0) throw new Error(`process ${running[0]} may still write to the trace`);
}

/** `folder` is that of an OperatorFolder. Returns warnings for the summary. */
export async function labelOperators(trace: string, folder: string): Promise<string[]> {
  await waitForWriters(trace);
  if (existsSync(trace + OLDER_SUFFIX)) await joinParts(trace);
  return labelTrace(trace, folder);
}
