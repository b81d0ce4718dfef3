// The options `output`, `console` and `tracy` for a tracer with the option `webgpu`.

import { statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { MessageChannel } from 'node:worker_threads';
import { FileForm } from '../format/file-form';
import { warningRecord } from '../format/trace-records';
import type { LiveOutputs } from '../live';
import { RUN_TRACE_VARIABLE } from '../sources/native/load';
import type { QuerySession } from '../sources/webgpu/queries/session';
import { loadedDawnAddons } from '../sources/webgpu/dawn-flags';
import { appendAll } from '../sources/webgpu/queries/appenders';
import { loadQueries } from '../sources/webgpu/queries/first-copy';
import { requests } from '../sources/webgpu/requests';
import { pathRules } from '../util/path-rules';
import { TraceFile } from '../sources/webgpu/queries/trace-file';
import { messageOf } from '../util/errors';
import { labelThroughQueries } from './node-labels';
import type { TracerSettings } from './options';
import { openOutput, outputError, type OutputPath } from './output-path';
import type { TracerSource, Warn } from './source';
import { checkGpu, openWebGpuSource } from './webgpu-source';

/** The file that this thread's tracers last wrote to each path. */
const files = new Map<string, TraceFile>();

/** Makes an empty trace, or joins the one that other threads or processes are writing. */
function createOutput(wanted: string, asGiven: string): OutputPath {
  return openOutput(wanted, 'webgpu', (path, isFirst) => {
    if (files.get(path)?.stopped === false) return false;
    try {
      // Opening a named pipe would block.
      if (statSync(path, { throwIfNoEntry: false })?.isFIFO()) throw new Error('it is a pipe');
      writeFileSync(path, '', { flag: isFirst ? 'w' : 'a' });
      return true;
    } catch (error) {
      throw outputError(asGiven, messageOf(error));
    }
  });
}

function writeTo(path: string, session: QuerySession): void {
  const scope = { gpu: 0, session: session.id };
  const file = new TraceFile(path, {
    append: appendAll(path),
    form: new FileForm(pathRules()),
    queues: () => session.queues,
    onFailure: (text) => loadQueries().source.bus.publish(warningRecord(text), scope),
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
  const gpu = checkGpu(settings.webgpu);
  const wanted = settings.output && resolve(settings.output);
  // `gpu-tracer run` writes this process's work to its own trace already.
  const output =
    wanted && wanted !== process.env[RUN_TRACE_VARIABLE] ? createOutput(wanted, settings.output!) : undefined;
  requests.onQueries?.(gpu);
  const opened = openWebGpuSource(
    settings,
    loadedDawnAddons().map(({ exports }) => exports.globals!),
  );
  if (output) writeTo(output.path, opened.session);
  labelThroughQueries(settings, opened.session);
  return {
    ...opened,
    warnings: output?.warning ? [output.warning] : [],
    close() {
      opened.close();
      output?.release();
    },
    ...((settings.console || settings.tracy) && {
      startLiveOutputs: (warn: Warn) => startLiveOutputs(opened.session, settings, warn),
    }),
  };
}
