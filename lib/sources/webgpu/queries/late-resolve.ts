// On Apple's GPUs, wgpu may resolve a query before the GPU has written it, which gives an earlier pass's time. So there
// the queries are resolved by a submit of their own, once the work has finished.

import type { Device } from '../api';
import type { Read } from './deferred-reads';
import { host } from './host';
import { asTracer } from './own-calls';

/** `resolve` makes that submit. `read` reads the buffer that it writes to. */
export function withLateResolve(read: Read, { queue }: Device, resolve: () => void): Read {
  const resolveAndRead = (): void => {
    resolve();
    read.start();
  };
  return {
    get isDone() {
      return read.isDone;
    },
    start() {
      const finished = queue.onSubmittedWorkDone();
      // In Deno that call has blocked until the GPU was idle. The results so come before the program's own wait ends.
      if (host.isDeno) resolveAndRead();
      finished.then(
        () => host.isDeno || asTracer(resolveAndRead),
        () => read.giveUp(),
      );
    },
    poll: () => read.isDone,
    giveUp: () => read.giveUp(),
  };
}
