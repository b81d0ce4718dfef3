import { GpuTracerError } from '../errors';
import { type Session, Status } from './native';
import type { Wait } from './options';

/** A tracer's waits for the GPU. The addon does one at a time, so they queue here, and settle in the order made. */
export class Waits {
  #last: Promise<unknown> | undefined;
  #stopped = false;

  constructor(private readonly session: Session) {}

  waitSync({ timeoutMs }: Wait): Status {
    return this.session.waitSync(this.session.submitted(), timeoutMs * 1e6);
  }

  /** Waits for what has been submitted by now. */
  wait(wait: Wait): Promise<Status> {
    const submitted = this.session.submitted();
    const deadlineMs = performance.now() + wait.timeoutMs;
    const start = (): Promise<Status> => this.#start(submitted, deadlineMs, wait.signal);
    const status = this.#last ? this.#last.then(start) : start();
    const settled = status.then(() => {
      if (this.#last === settled) this.#last = undefined;
    });
    this.#last = settled;
    return status;
  }

  /** The session is about to close, which ends the wait that is running. Those behind it do not start. */
  stop(): void {
    this.#stopped = true;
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
