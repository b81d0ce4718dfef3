// Appends to the trace of a `gpu-tracer run` without being one of its sources.

import { closeSync, constants, existsSync, openSync, statSync, writeSync } from 'node:fs';
import { FileForm } from '../format/file-form';
import { newChunkHeader } from '../format/framing';
import { OLDER_SUFFIX } from '../format/records';
import { endOfRunRecords, endRecord, processRecord, warningRecord } from '../format/trace-records';
import { RUN_TRACE_VARIABLE } from '../sources/native/load';
import { describeThisProcess } from '../util/describe-command';
import { printMessage } from '../util/write';
import { runSetting, runVariables } from './run-variables';

const { O_APPEND, O_CREAT, O_WRONLY } = constants;

/** The form of this process's records in the trace of the run. */
export const formOfRun = (): FileForm =>
  new FileForm(runVariables.GPU_TRACER_RUN_PATHS ?? '', runSetting('ID'));

/** Returns whether it could. */
function append(path: string, flags: number, records: Uint8Array[]): boolean {
  try {
    const file = openSync(path, O_WRONLY | O_APPEND | flags);
    writeSync(file, Buffer.concat([newChunkHeader(), ...records]));
    closeSync(file);
    return true;
  } catch {
    return false;
  }
}

/** Adds a warning to the trace of the `gpu-tracer run` around this process, so that its summary shows it. */
export function noteInRunTrace(warning: string): void {
  const form = formOfRun();
  const timeNs = Number(process.hrtime.bigint());
  const records = [processRecord(describeThisProcess(), timeNs), warningRecord(warning), endRecord(timeNs)];
  const forFile = records.map((record) => form.of(record));
  if (!append(runVariables[RUN_TRACE_VARIABLE]!, 0, forFile)) printMessage(warning);
}

/** Call this when the command has ended. `env` is that of the command. An empty trace stays empty. */
export function markEndOfRun(env: NodeJS.ProcessEnv): void {
  const path = env[RUN_TRACE_VARIABLE]!;
  if (!existsSync(path + OLDER_SUFFIX) && !(existsSync(path) && statSync(path).size > 0)) return;
  append(path, O_CREAT, endOfRunRecords(Number(env.GPU_TRACER_RUN_ID), Number(process.hrtime.bigint())));
}
