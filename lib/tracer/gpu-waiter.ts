import { GpuTracerError } from '../util/errors';
import { MAX_TIMER_MS, type Session, Status } from '../sources/common/session';
import type { WaitLimits } from './common-options';

/**
 * Waits for a tracer's GPU work. A session supports one asynchronous wait at a time, so waits are queued here and
 * resolve in the order in which they were made. Only a wait that times out or is aborted resolves before earlier
 * ones.
 */
export class GpuWaiter {
  #last: Promise<unknown> | undefined;
  #stopped = false;

  constructor(private readonly session: Session) {}

  waitSync({ timeoutMs }: WaitLimits): Status {
    return this.session.waitSync(this.session.submitted(), timeoutMs * 1e6);
  }

  /** Waits for the work that has been submitted up to this call. */
  wait({ timeoutMs, signal }: WaitLimits): Promise<Status> {
    const submitted = this.session.submitted();
    const deadlineMs = performance.now() + timeoutMs;
    const start = (): Promise<Status> => this.#start(submitted, deadlineMs, signal);
    const earlier = this.#last;
    const status = earlier ? earlier.then(start) : start();
    const done = status.then(() => {
      if (this.#last === done) this.#last = undefined;
    });
    this.#last = done;
    return earlier
      ? Promise.race([status, this.#timeoutOrAbort(submitted, timeoutMs, signal, earlier)])
      : status;
  }

  /**
   * Call this just before the session closes. Closing ends the current wait, and queued waits then resolve as
   * cancelled.
   */
  stop(): void {
    this.#stopped = true;
  }

  /** Resolves only if the timeout passes or the signal aborts while the `earlier` waits are still going on. */
  #timeoutOrAbort(
    submitted: number,
    timeoutMs: number,
    signal: WaitLimits['signal'],
    earlier: Promise<unknown>,
  ): Promise<Status> {
    return new Promise((resolve) => {
      const abort = (): void => resolve(Status.Cancelled);
      // A wait with a timeout of 0 does not block. It collects what has finished, and says whether that was
      // everything.
      const expire = (): void =>
        resolve(this.#stopped ? Status.Cancelled : this.session.waitSync(submitted, 0));
      if (signal?.aborted) return abort();
      const timer = timeoutMs <= MAX_TIMER_MS ? setTimeout(expire, timeoutMs) : undefined;
      signal?.addEventListener('abort', abort);
      void earlier.then(() => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
      });
    });
  }

  #start(submitted: number, deadlineMs: number, signal: AbortSignal | undefined): Promise<Status> {
    if (this.#stopped || signal?.aborted) return Promise.resolve(Status.Cancelled);
    const status = this.session.wait(submitted, Math.max(0, deadlineMs - performance.now()) * 1e6);
    if (!signal) return status;
    const cancel = (): void => {
      if (!this.#stopped) this.session.cancelWait();
    };
    signal.addEventListener('abort', cancel);
    return status.finally(() => signal.removeEventListener('abort', cancel));
  }
}

export function waitError(status: Status, { timeoutMs, signal }: WaitLimits): GpuTracerError {
  const kept = 'The zones that did finish are kept for collect().';
  if (status === Status.Cancelled) {
    return new GpuTracerError('ERR_ABORTED', `The flush was aborted. ${kept}`, { cause: signal?.reason });
  }
  if (status === Status.DeviceLost) {
    return new GpuTracerError(
      'ERR_DEVICE_LOST',
      `The GPU device was lost. Look for a shader or kernel that hangs or reads out of bounds. ${kept}`,
    );
  }
  return new GpuTracerError(
    'ERR_TIMEOUT',
    `GPU work was still running after ${timeoutMs} ms. Raise timeoutMs, or look for a submission that waits on a ` +
      `semaphore that nothing signals. ${kept}`,
  );
}
