// `run --cpu`, inside each thread of each Node process.

import { isMainThread, threadId } from 'node:worker_threads';
import { Activity } from '../../format/records';
import type { Note } from '../../sources/libraries';
import { hasNative, loadNative } from '../../sources/native/load';
import { wrapAtomicsWait } from '../../sources/v8/atomics-wait';
import { nowNs } from '../../sources/v8/clock';
import { watchCollections } from '../../sources/v8/collections';
import { ProfileWriter } from '../../sources/v8/profile';
import { requests } from '../../sources/webgpu/requests';
import { messageOf } from '../../util/errors';

/** A process that is killed loses the samples since they were last written. */
const MIN_INTERVAL_MS = 1000;
/** Writing holds the thread up, so it is done seldom enough to take no more than this share of the time. */
const MAX_WRITING_SHARE = 0.02;

/** The program's tests may replace it by a fake one. */
const { setTimeout } = globalThis;

/** Starts the profiler, and returns a function that puts its samples so far into the trace. */
function startSampling(): () => void {
  // A build of Node without the inspector throws here.
  const { Sampler } = require('../../sources/v8/sampler') as typeof import('../../sources/v8/sampler');
  const addon = process.env.GPU_TRACER_RUN_API !== 'webgpu' && hasNative() ? loadNative().addon : undefined;
  const findRecorder = () =>
    requests.queryRecorder?.() ?? (addon?.activityOf('vulkan-layer').devices ? addon : undefined);
  let recorder: ReturnType<typeof findRecorder>;
  const [sampler, takeCollections] = [new Sampler(), watchCollections()];
  const addSpan = (name: string, activity: Activity, startNs: number, endNs: number): void =>
    recorder!.addHostSpan(recorder!.internLabel(name), activity, startNs, endNs, 0, 0, 0, false);
  let writer: ProfileWriter | undefined;
  wrapAtomicsWait();
  sampler.start();

  return () => {
    const fromNs = nowNs();
    const [samples, collections] = [sampler.stop(), takeCollections()];
    // A process such as npm, which only starts others, stays out of the trace.
    recorder ??= findRecorder();
    if (!recorder) return sampler.start();
    if (!writer) recorder.nameThisThread(isMainThread ? 'main' : `Worker ${threadId}`);
    writer ??= new ProfileWriter(recorder);
    if (samples) writer.write(samples.profile, samples.offsetUs);
    for (const { name, startNs, endNs } of collections) addSpan(name, Activity.Other, startNs, endNs);
    sampler.start();
    const toNs = nowNs();
    addSpan('gpu-tracer writes samples', Activity.Tracer, fromNs, toNs);
    recorder.addTracingTime(toNs - fromNs);
  };
}

/** From now on, this thread's samples and garbage collections go into the trace, if its process uses a GPU. */
export function sampleThisThread(note: Note): void {
  let isBusy = false;
  /** The main thread may interrupt a Worker that is already writing. After a failure, nothing more is done. */
  const attempt = (action: () => void): void => {
    if (isBusy) return;
    isBusy = true;
    try {
      action();
      isBusy = false;
    } catch (error) {
      note(`JavaScript is not sampled, because ${messageOf(error)}.`);
    }
  };

  attempt(() => {
    const { bun, deno } = process.versions;
    if (bun || deno) throw new Error(`--cpu needs Node, and this is ${bun ? 'Bun' : 'Deno'}`);
    const write = startSampling();
    const writeAfter = (ms: number): unknown =>
      setTimeout(() => {
        const fromNs = nowNs();
        attempt(write);
        writeAfter(Math.max(MIN_INTERVAL_MS, (nowNs() - fromNs) / 1e6 / MAX_WRITING_SHARE));
      }, ms).unref();
    writeAfter(MIN_INTERVAL_MS);
    (require('../../sources/v8/workers') as typeof import('../../sources/v8/workers')).writeBeforeEnd(() =>
      attempt(write),
    );
  });
}
