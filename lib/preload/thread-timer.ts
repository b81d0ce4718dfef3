// The timer of each Node thread under `run`. It fires when a task asks for that, and just before the thread's parent
// ends it.

import { isMainThread, threadId } from 'node:worker_threads';
import { watchWorkers } from '../sources/v8/workers';
import { onDawnLoaded } from '../sources/webgpu/dawn-flags';

/** A Worker that is held up in native code cannot answer. It is then ended as it would be untraced. */
const MAX_WAIT_MS = 250;
const NEVER_MS = 2 ** 31;

/**
 * It may be called in the middle of other JavaScript, which lies below `callee` on the stack. It returns the milliseconds
 * until its next call, or 0 to be called again in a moment.
 */
export type Task = (isEnding: boolean, callee: unknown) => number;

let task: Task = () => NEVER_MS;
/** Only a Worker that has loaded Dawn needs to get ready. */
let isReadyToEnd: (holdMs: number) => boolean = () => true;
let askWorkers = (): void => {};

/** Undefined without the native libraries. */
function findAddon() {
  try {
    return (require('../sources/native/load') as typeof import('../sources/native/load')).loadNative().addon;
  } catch {
    return undefined;
  }
}

function onTimer(isEnding: boolean): number {
  if (isEnding && !isReadyToEnd(MAX_WAIT_MS)) return 0;
  const nextMs = task(isEnding, onTimer);
  if (isEnding && nextMs > 0) askWorkers();
  return nextMs;
}

/** From now on, this thread's Workers are asked before they are ended, and so is this thread if it loads Dawn. */
export function watchWorkerEndings(): void {
  askWorkers = watchWorkers((ids) => findAddon()?.fireTimers(Uint32Array.from(ids), MAX_WAIT_MS));
  if (isMainThread) return;
  onDawnLoaded(() => {
    ({ isReadyToEnd } =
      require('../sources/webgpu/worker-end') as typeof import('../sources/webgpu/worker-end'));
    findAddon()?.startInterruptingTimer(threadId, NEVER_MS, onTimer);
  });
}

/** Call it before the program starts. Returns false if there is no timer. */
export function startTask(firstMs: number, newTask: Task): boolean {
  task = newTask;
  const addon = findAddon();
  addon?.startInterruptingTimer(threadId, firstMs, onTimer);
  return addon !== undefined;
}
