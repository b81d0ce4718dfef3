// `run --cpu`, inside each thread of each Node process.

import { join } from 'node:path';
import { isMainThread, threadId } from 'node:worker_threads';
import { Activity } from '../format/records';
import type { Note } from '../libraries/watching';
import type { Addon } from '../sources/native/addon';
import { hasNative, loadNative } from '../sources/native/load';
import { wrapAtomicsWait } from '../sources/v8/atomics-wait';
import { nowNs } from '../sources/v8/clock';
import { watchCollections } from '../sources/v8/collections';
import { interruptedFile } from '../sources/v8/interrupted-code';
import { NODE_RUNTIME } from '../sources/v8/node-runtime';
import { ProfileWriter } from '../sources/v8/profile';
import type { Sampler } from '../sources/v8/sampler';
import { requests } from '../sources/webgpu/requests';
import { messageOf } from '../util/errors';
import { isOwnScript } from '../util/source-maps/files';
import { runVariables } from './run-variables';
import { startTask, type Task } from './thread-timer';

/** A process that is killed loses the samples since they were last written, which must be less than a second's. */
const [MIN_INTERVAL_MS, MAX_INTERVAL_MS] = [100, 750];
/** Writing holds the thread up, so between those limits it is done seldom enough to take this share of the time. */
const WRITING_SHARE = 0.01;

const UTIL_FOLDER = join(__dirname, '../util');

/** Returns a function that puts the samples so far into the trace. `addon` is given if its sources are in use. */
function writerOf(sampler: Sampler, addon: Addon | undefined): (isLast: boolean) => void {
  const hasDevice = (): boolean =>
    (['vulkan-layer', 'cuda'] as const).some((x) => addon?.activityOf(x).devices);
  const findRecorder = () => requests.queryRecorder?.() ?? (hasDevice() ? addon : undefined);
  let recorder: ReturnType<typeof findRecorder>;
  const takeCollections = watchCollections();
  const addSpan = (name: string, activity: Activity, startNs: number, endNs: number): void =>
    recorder!.addHostSpan(recorder!.internLabel(name), activity, startNs, endNs, 0, 0, 0, false);
  let writer: ProfileWriter | undefined;

  return (isLast) => {
    const fromNs = nowNs();
    const samples = sampler.take(isLast);
    if (!samples) return;
    const collections = takeCollections();
    // A process such as npm, which only starts others, stays out of the trace.
    recorder ??= findRecorder();
    if (!recorder) return;
    if (!writer) recorder.nameThisThread(isMainThread ? 'main' : `Worker ${threadId}`);
    writer ??= new ProfileWriter(recorder, NODE_RUNTIME);
    writer.write(samples.profile, samples.offsetUs);
    for (const { name, startNs, endNs } of collections) addSpan(name, Activity.Other, startNs, endNs);
    const toNs = nowNs();
    writer.skipUntil(toNs);
    addSpan('gpu-tracer writes samples', Activity.Tracer, fromNs, toNs);
    recorder.addTracingTime(toNs - fromNs);
  };
}

/** Whether writing needs the state of the code in this file: that which makes stacks, or a source in TypeScript. */
function sharesState(file: string | undefined): boolean {
  if (file === undefined) return true;
  if (!isOwnScript(file)) return false;
  return file.startsWith(UTIL_FOLDER) || (!!requests.queryRecorder && !file.endsWith('atomics-wait.js'));
}

/** From now on, this thread's samples and garbage collections go into the trace, if its process uses a GPU. */
export function sampleThisThread(note: Note): void {
  let isOver = false;
  const attempt = (action: () => void): void => {
    try {
      action();
    } catch (error) {
      isOver = true;
      // The process of `node --test` has no inspector, and only starts those that run the tests.
      if (!process.execArgv.includes('--test'))
        note(`JavaScript is not sampled, because ${messageOf(error)}.`);
    }
  };

  attempt(() => {
    const { bun, deno } = process.versions;
    if (bun || deno) throw new Error(`--cpu needs Node, and this is ${bun ? 'Bun' : 'Deno'}`);
    // A build of Node without the inspector throws here.
    const { Sampler } = require('../sources/v8/sampler') as typeof import('../sources/v8/sampler');
    const addon = hasNative() ? loadNative().addon : undefined;
    wrapAtomicsWait();
    const write = writerOf(new Sampler(), runVariables.GPU_TRACER_RUN_API === 'webgpu' ? undefined : addon);
    process.on('exit', () => {
      const hasFailed = isOver;
      // The timer must not interrupt this.
      isOver = true;
      if (!hasFailed) attempt(() => write(true));
    });

    let lastWriteMs = 0;
    const onTimer: Task = (isEnding, callee) => {
      if (sharesState(interruptedFile(callee))) return 0;
      const fromNs = nowNs();
      if (!isOver) attempt(() => write(isEnding));
      // A single slow write has read a source map.
      const usualMs = Math.min(lastWriteMs, (lastWriteMs = (nowNs() - fromNs) / 1e6));
      return Math.min(MAX_INTERVAL_MS, Math.max(MIN_INTERVAL_MS, usualMs / WRITING_SHARE));
    };
    const onInterval = (): void => void onTimer(false, onInterval);
    if (!startTask(MIN_INTERVAL_MS, onTimer)) setInterval(onInterval, MAX_INTERVAL_MS).unref();
  });
}
