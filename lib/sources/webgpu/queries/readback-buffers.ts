import { COPY_DST, COPY_SRC, type Device, type GpuBuffer, MAP_READ, OWN_LABEL, QUERY_RESOLVE } from '../api';
import { asTracer } from './own-calls';
import { BLOCK_BYTES, type QueryPool } from './query-pool';

/** Past this many of one size, a buffer that has been read is left to the garbage collector. */
const MAX_SPARE = 64;

export interface Readback {
  readonly buffer: GpuBuffer;
  /** A buffer that can be mapped cannot be resolved to, so queries go through this one. */
  readonly resolved: GpuBuffer;
  readonly bytes: number;
  /** What it held when it was last read. */
  last?: BigUint64Array;
}

/** The buffers through which one device's timestamps reach JavaScript. Each read in flight has its own. */
export class ReadbackBuffers {
  readonly #spare = new Map<number, Readback[]>();

  take(device: Device, blocks: number): Readback {
    const bytes = BLOCK_BYTES * 2 ** Math.ceil(Math.log2(blocks || 1));
    const spare = this.#spare.get(bytes)?.pop();
    return (
      spare ?? {
        bytes,
        buffer: device.createBuffer({ label: OWN_LABEL, size: bytes, usage: MAP_READ | COPY_DST }),
        resolved: device.createBuffer({ label: OWN_LABEL, size: bytes, usage: QUERY_RESOLVE | COPY_SRC }),
      }
    );
  }

  /** For the tracer's own measurements: reads queries whose work has been submitted into the pool's `values`. */
  readNow(device: Device, pool: QueryPool, queries: readonly number[]): Promise<boolean> {
    const layout = pool.layOut(queries);
    const readback = this.take(device, layout.blocks);
    const encoder = device.createCommandEncoder({ label: OWN_LABEL });
    pool.encodeReadback(encoder, layout, readback);
    device.queue.submit([encoder.finish()]);
    pool.release(queries);
    return new Promise((done) =>
      this.read(readback, (values) => {
        if (values) pool.store(layout, values);
        done(values !== undefined);
      }),
    );
  }

  /**
   * Maps a buffer whose copy has been submitted, and passes on its values, or undefined if the device is gone. It calls
   * `done` straight from the promise of the map, so that it comes before any wait that the program begins later.
   */
  read(readback: Readback, done: (values: BigUint64Array | undefined) => void, isWanted = () => true): void {
    void readback.buffer.mapAsync(MAP_READ).then(
      () => asTracer(() => isWanted() && done(this.takeValues(readback))),
      () => isWanted() && done(undefined),
    );
  }

  /** The buffer must be mapped. Returns undefined if the device is gone. */
  takeValues(readback: Readback): BigUint64Array | undefined {
    const { buffer, bytes, last } = readback;
    let values: BigUint64Array;
    try {
      values = new BigUint64Array(buffer.getMappedRange()).slice();
      buffer.unmap();
    } catch {
      // The device was destroyed after the buffer had been mapped.
      return undefined;
    }
    readback.last = values;
    const spare = this.#spare.get(bytes) ?? [];
    if (spare.length < MAX_SPARE) this.#spare.set(bytes, [...spare, readback]);
    // If the program's submit was invalid, the copy did not run either.
    const isUnchanged = last?.every((value, index) => value === values[index]);
    return isUnchanged ? new BigUint64Array(values.length) : values;
  }
}
