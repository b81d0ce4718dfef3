import type { DawnEvents } from './dawn-events';
import type { Read } from './deferred-reads';
import { host } from './host';
import type { Readback, ReadbackBuffers } from './readback-buffers';

/** Is called once, without values if the work never finished. `isLost` says that the device is gone. */
type OnResults = (values: BigUint64Array | undefined, isLost: boolean) => void;

/** Reads one buffer to which timestamps are being copied. */
export class ResultRead implements Read {
  isDone = false;
  /** The last time at which the GPU had not finished, or 0. */
  stillRunningNs = 0;
  #hasStarted = false;

  constructor(
    private readonly buffers: ReadbackBuffers,
    private readonly readback: Readback,
    private readonly events: DawnEvents,
    private readonly onResults: OnResults,
  ) {}

  start(): void {
    this.#hasStarted = true;
    this.buffers.read(
      this.readback,
      (values) => this.#finish(values),
      () => !this.isDone,
    );
  }

  poll(): boolean {
    if (this.isDone) return true;
    const { buffer } = this.readback;
    const nowNs = host.nowNs();
    if (this.#hasStarted ? this.events.isMapped(buffer) : this.events.tryToMap(buffer))
      this.#finish(this.buffers.takeValues(this.readback));
    else this.stillRunningNs = nowNs;
    return this.isDone;
  }

  giveUp(): void {
    if (!this.isDone) this.#finish(undefined, false);
  }

  #finish(values: BigUint64Array | undefined, isLost = !values): void {
    this.isDone = true;
    this.onResults(values, isLost);
  }
}
