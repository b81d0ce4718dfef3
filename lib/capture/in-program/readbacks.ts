// Waits for the GPU to fill snapshots. A program may destroy its device, or exit, as soon as it has submitted its work.

import { MAP_READ } from '../../sources/webgpu/api';
import { host } from '../../sources/webgpu/queries/host';
import { asTracer } from '../../sources/webgpu/queries/own-calls';
import type { WatchedDevice } from './devices';
import type { Snapshot } from './snapshot';

/** An exit or the end of a device is put off for no longer than this. */
const MAX_WAIT_MS = 10_000;

export interface Readback {
  readonly from: WatchedDevice;
  readonly snapshot: Snapshot;
  /** It is called while the snapshot can be read. */
  deliver(): void;
}

export class Readbacks {
  readonly #pending = new Map<Readback, Promise<void>>();

  /** `onEnd` is told of each that has ended, with any error. */
  constructor(private readonly onEnd: (error?: unknown) => void) {}

  get count(): number {
    return this.#pending.size;
  }

  /** Call it once the snapshot's commands have been submitted. */
  start(readback: Readback): void {
    const maps = asTracer(() => readback.snapshot.buffers.map((buffer) => buffer.mapAsync(MAP_READ)));
    const end = (): void => this.#end(readback);
    this.#pending.set(readback, Promise.all(maps).then(end, end));
  }

  /** Calls `action` as soon as nothing of this device is pending. */
  after(device: object, action: () => void): void {
    const waits = [...this.#pending].flatMap(([{ from }, done]) => (from.device === device ? done : []));
    if (waits.length === 0) return action();
    const late = new Promise<void>((done) => host.backgroundTimeout(done, MAX_WAIT_MS));
    void Promise.race([Promise.all(waits), late]).then(action);
  }

  /** Ends them all without the event loop, as far as that is possible. */
  finishNow(): void {
    const deadlineNs = host.nowNs() + 1e6 * MAX_WAIT_MS;
    for (const readback of this.#pending.keys()) {
      const { events } = readback.from;
      const waits = (buffer: GPUBuffer): boolean => !events.isMapped(buffer) && buffer.mapState === 'pending';
      while (events.canProcess && readback.snapshot.buffers.some(waits) && host.nowNs() < deadlineNs)
        host.sleep(1);
      this.#end(readback);
    }
  }

  #end(readback: Readback): void {
    if (!this.#pending.delete(readback)) return;
    const { snapshot } = readback;
    try {
      if (snapshot.buffers.every(({ mapState }) => mapState === 'mapped')) asTracer(() => readback.deliver());
      this.onEnd();
    } catch (error) {
      this.onEnd(error);
    } finally {
      asTracer(() => snapshot.destroy());
    }
  }
}
