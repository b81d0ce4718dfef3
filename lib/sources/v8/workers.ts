// A Worker that is terminated, or whose process exits, runs no more code of its own. So the main thread first makes it
// write its samples. Only the inspector can do that, because it also interrupts a Worker that is busy.

import { Session } from 'node:inspector';
import { getEnvironmentData, isMainThread, setEnvironmentData, Worker } from 'node:worker_threads';
import { nowNs } from './clock';

const KEY = 'gpu-tracer.write-samples';

/** A Worker that is held up in native code cannot answer. It then loses the samples that it has not written. */
const MAX_WAIT_MS = 250;

/** Makes the Worker with this id write its samples, or all Workers, and waits for that. */
function askWorkers(answers: Int32Array, threadId?: number): void {
  const session = new Session();
  const asked: string[] = [];
  session.connect();
  session.on('NodeWorker.attachedToWorker', ({ params }) => {
    const isMeant =
      threadId === undefined || new RegExp(`^\\W?worker ${threadId}\\b`, 'i').test(params.workerInfo.title);
    if (isMeant) asked.push(params.sessionId);
  });
  session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  const message = JSON.stringify({
    id: 1,
    method: 'Runtime.evaluate',
    params: { expression: `process[Symbol.for('${KEY}')]?.()`, silent: true },
  });
  const wanted = Atomics.load(answers, 0) + asked.length;
  for (const sessionId of asked) session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
  const deadlineMs = nowNs() / 1e6 + MAX_WAIT_MS;
  for (let seen; (seen = Atomics.load(answers, 0)) < wanted;) {
    if (Atomics.wait(answers, 0, seen, Math.max(0, deadlineMs - nowNs() / 1e6)) === 'timed-out') break;
  }
  session.disconnect();
}

/** Arranges that `write` is called before this thread ends, however the program ends it. */
export function writeBeforeEnd(write: () => void): void {
  process.on('exit', write);
  if (!isMainThread) {
    const answers = getEnvironmentData(KEY) as Int32Array | undefined;
    const value = (): void => {
      write();
      if (!answers) return;
      Atomics.add(answers, 0, 1);
      Atomics.notify(answers, 0);
    };
    Reflect.defineProperty(process, Symbol.for(KEY), { value });
    return;
  }

  const answers = new Int32Array(new SharedArrayBuffer(4));
  setEnvironmentData(KEY, answers);
  process.on('exit', () => askWorkers(answers));
  const original = Worker.prototype.terminate;
  Reflect.set(Worker.prototype, 'terminate', function terminate(this: Worker, ...args: []) {
    if (this.threadId > 0) askWorkers(answers, this.threadId);
    return original.apply(this, args);
  });
}
