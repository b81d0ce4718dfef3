// The options `output`, `console` and `tracy` for a tracer with the option `webgpu`.

import { statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { MessageChannel } from 'node:worker_threads';
import { FieldWriter } from '../format/field-writer';
import { numbered, removeOlderHalf } from '../format/file-names';
import { RecordType } from '../format/records';
import type { LiveOutputs } from '../live';
import { RUN_TRACE_VARIABLE } from '../sources/native/load';
import type { QuerySession } from '../sources/webgpu/queries/session';
import { source } from '../sources/webgpu/queries/source';
import { TraceFile } from '../sources/webgpu/queries/trace-file';
import { messageOf } from '../util/errors';
import type { TracerSettings } from './options';
import { outputError, sharedPathWarning } from './output-messages';
import type { TracerSource, Warn } from './source';
import { checkGpu, openWebGpuSource } from './webgpu-source';

/** The file that this thread's tracers last wrote to each path. */
const files = new Map<string, TraceFile>();

/** Makes an empty trace, under a numbered name if another tracer is writing to `wanted`. Returns its path. */
function createOutput(wanted: string, asGiven: string): string {
  let path = wanted;
  for (let number = 2; files.get(path)?.stopped === false; number++) path = numbered(wanted, number);
  try {
    // Opening a named pipe would block.
    if (statSync(path, { throwIfNoEntry: false })?.isFIFO()) throw new Error('it is a pipe');
    writeFileSync(path, '');
  } catch (error) {
    throw outputError(asGiven, messageOf(error));
  }
  removeOlderHalf(path);
  return path;
}

function writeTo(path: string, session: QuerySession): void {
  const scope = { gpu: 0, session: session.id };
  const file = new TraceFile(path, {
    queues: () => session.queues,
    onFailure: (text) => source.bus.publish(RecordType.Warning, new FieldWriter().text(text), scope),
  });
  files.set(path, file);
  session.addOutput(file);
  file.flush();
}

function startLiveOutputs(session: QuerySession, settings: TracerSettings, warn: Warn): LiveOutputs {
  const { port1, port2 } = new MessageChannel();
  port1.unref();
  session.addOutput({
    wantsHostSpans: settings.tracy !== undefined,
    write: (record) => port1.postMessage(record),
  });
  return new (require('../live') as typeof import('../live')).LiveOutputs(port2, true, settings, warn);
}

export function openWithOutputs(settings: TracerSettings): TracerSource {
  checkGpu(settings.webgpu);
  const wanted = settings.output && resolve(settings.output);
  // `gpu-tracer run` writes this process's work to its own trace already.
  const path = wanted && wanted !== process.env[RUN_TRACE_VARIABLE] && createOutput(wanted, settings.output!);
  const opened = openWebGpuSource(settings);
  if (path) writeTo(path, opened.session);
  return {
    ...opened,
    warnings: path && path !== wanted ? [sharedPathWarning(wanted, path)] : [],
    ...((settings.console || settings.tracy) && {
      startLiveOutputs: (warn: Warn) => startLiveOutputs(opened.session, settings, warn),
    }),
  };
}
