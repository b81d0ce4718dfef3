// `run --cpu`, inside each thread of each Node process.

import { isMainThread, threadId } from 'node:worker_threads';
import { Activity } from '../../format/records';
import type { Note } from '../../sources/libraries';
import { loadNative } from '../../sources/native/load';
import { wrapAtomicsWait } from '../../sources/v8/atomics-wait';
import { watchCollections } from '../../sources/v8/collections';
import { ProfileWriter } from '../../sources/v8/profile';
import { messageOf } from '../../util/errors';

/** A process that is killed loses the samples since they were last written. */
const WRITE_INTERVAL_MS = 1000;

/** From now on, this thread's samples and garbage collections go into the trace, if its process uses a GPU. */
export function sampleThisThread(note: Note): void {
  const fail = (cause: unknown): void => note(`JavaScript is not sampled, because ${messageOf(cause)}.`);
  if (process.versions.bun) return fail(new Error('--cpu needs Node, and this is Bun'));
  try {
    // A build of Node without the inspector throws here.
    const { Sampler } = require('../../sources/v8/sampler') as typeof import('../../sources/v8/sampler');
    const { writeBeforeEnd } =
      require('../../sources/v8/workers') as typeof import('../../sources/v8/workers');
    const { addon } = loadNative();
    const [sampler, takeCollections] = [new Sampler(), watchCollections()];
    wrapAtomicsWait();
    let writer: ProfileWriter | undefined;

    const write = (): void => {
      const [samples, collections] = [sampler.take(), takeCollections()];
      // A process such as npm, which only starts others, stays out of the trace.
      if (addon.activityOf('vulkan-layer').devices === 0) return;
      if (!writer) addon.nameThisThread(isMainThread ? 'main' : `Worker ${threadId}`);
      writer ??= new ProfileWriter(addon);
      if (samples) writer.write(samples.profile, samples.offsetUs);
      for (const { name, startNs, endNs } of collections)
        addon.addHostSpan(addon.internLabel(name), Activity.Other, startNs, endNs, 0, 0, 0, false);
    };
    // The main thread may interrupt a Worker that is already writing.
    let isWriting = false;
    const writeSafely = (): void => {
      if (isWriting) return;
      isWriting = true;
      try {
        write();
      } catch (error) {
        fail(error);
      }
      isWriting = false;
    };
    setInterval(writeSafely, WRITE_INTERVAL_MS).unref();
    writeBeforeEnd(writeSafely);
  } catch (error) {
    fail(error);
  }
}
