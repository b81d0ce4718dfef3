// A Worker that is terminated, or whose parent exits, runs no more code of its own. So its parent tells it first.

import { subscribe } from 'node:diagnostics_channel';
import { Worker } from 'node:worker_threads';

/**
 * Calls `beforeEnd` with the ids of this thread's Workers, just before it ends them. Returns a function that does so for
 * all of them, to be called when this thread is about to be ended itself. Nothing is wrapped until there is a Worker.
 */
export function watchWorkers(beforeEnd: (threadIds: number[]) => void): () => void {
  const running = new Set<number>();
  const beforeEndOfAll = (): void => {
    if (running.size > 0) beforeEnd([...running]);
  };
  let isWatching = false;
  subscribe('worker_threads', (message) => {
    const { worker } = message as { worker: Worker };
    const { threadId } = worker;
    running.add(threadId);
    worker.once('exit', () => running.delete(threadId));
    if (isWatching) return;
    isWatching = true;
    process.on('exit', beforeEndOfAll);
    const original = Worker.prototype.terminate;
    Reflect.set(Worker.prototype, 'terminate', function terminate(this: Worker, ...args: []) {
      if (running.delete(this.threadId)) beforeEnd([this.threadId]);
      return original.apply(this, args);
    });
  });
  return beforeEndOfAll;
}
