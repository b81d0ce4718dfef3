import { BatchBuilder } from '../decode/batch-builder';
import type { ZoneBatch } from '../query/zone-batch';
import { VERSION } from '../util/version';
import { TRACER_VERSION } from './check-tracer';
import type { GpuTracer, Handle, TracerStats } from './types';

/**
 * The tracer for `enabled: false`. It calls the program's callbacks and does nothing else: it checks no argument and
 * loads no addon.
 */
export class DisabledTracer implements GpuTracer {
  readonly #empty = new BatchBuilder().take();

  /** @internal */
  get [TRACER_VERSION](): string {
    return VERSION;
  }

  beginZone(): number {
    return 0;
  }
  endZone(): void {}
  zone<T>(_name: string, work: () => T): T {
    return work();
  }
  submit<T>(_queue: Handle, _commandBuffers: Handle[], submit: () => T): T {
    return submit();
  }
  discard(): void {}
  frame(): void {}
  nativeHandle(): null {
    return null;
  }

  collect(): ZoneBatch {
    return this.#empty;
  }
  flush(): Promise<ZoneBatch> {
    return Promise.resolve(this.#empty);
  }
  flushSync(): ZoneBatch {
    return this.#empty;
  }
  save(): Promise<Uint8Array<ArrayBuffer>> {
    return Promise.resolve(new Uint8Array(0));
  }
  subscribe(): () => void {
    return () => {};
  }
  stats(): TracerStats {
    return { delivered: 0, pending: 0, dropped: 0, invalid: 0, queues: [], warnings: [] };
  }

  close(): Promise<ZoneBatch> {
    return this.flush();
  }
  closeSync(): ZoneBatch {
    return this.#empty;
  }
  [Symbol.dispose](): void {}
  async [Symbol.asyncDispose](): Promise<void> {}
}
