import { GpuTracerError } from '../util/errors';
import { type Session, Status } from '../sources/native/addon';
import type { Wait } from './options';

/** Node takes a longer delay for 1 ms. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * A tracer's waits for the GPU. The addon does one at a time, so they queue here, and settle in the order made. Only one
 * that times out or is aborted overtakes those before it.
 */
export class Waits {
  #last: Promise<unknown> | undefined;
  #stopped = false;

  constructor(private readonly session: Session) {}

  waitSync({ timeoutMs }: Wait): Status {
    return this.session.waitSync(this.session.submitted(), timeoutMs * 1e6);
  }

  /** Waits for what has been submitted by now. */
  wait({ timeoutMs, signal }: Wait): Promise<Status> {
    const submitted = this.session.submitted();
    const deadlineMs = performance.now() + timeoutMs;
    const start = (): Promise<Status> => this.#start(submitted, deadlineMs, signal);
    const earlier = this.#last;
    const status = earlier ? earlier.then(start) : start();
    const settled = status.then(() => {
      if (this.#last === settled) this.#last = undefined;
    });
    this.#last = settled;
    return earlier ? Promise.race([status, this.#giveUp(submitted, timeoutMs, signal, earlier)]) : status;
  }

  /** The session is about to close, which ends the wait that is running. Those behind it do not start. */
  stop(): void {
    this.#stopped = true;
  }

  /** Settles if the time runs out, or the signal aborts, before the `earlier` waits are over. */
  #giveUp(
    submitted: number,
    timeoutMs: number,
    signal: Wait['signal'],
    earlier: Promise<unknown>,
  ): Promise<Status> {
    return new Promise((resolve) => {
      const abort = (): void => resolve(Status.Cancelled);
      // With no time left, it only collects what has finished.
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

export function waitError(status: Status, { timeoutMs, signal }: Wait): GpuTracerError {
  const kept = 'The zones that did finish are kept for collect().';
  if (status === Status.Cancelled) {
    return new GpuTracerError('ERR_ABORTED', `The flush was aborted. ${kept}`, { cause: signal?.reason });
  }
  if (status === Status.DeviceLost) {
    return new GpuTracerError(
      'ERR_DEVICE_LOST',
      `The GPU device was lost. Look for a shader that hangs or reads out of bounds. ${kept}`,
    );
  }
  return new GpuTracerError(
    'ERR_TIMEOUT',
    `GPU work was still running after ${timeoutMs} ms. Raise timeoutMs, or look for a submission that waits on a ` +
      `semaphore that nothing signals. ${kept}`,
  );
}
