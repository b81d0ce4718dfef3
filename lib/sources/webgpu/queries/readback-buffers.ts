import { COPY_DST, type Device, type GpuBuffer, MAP_READ, OWN_LABEL } from '../api';
import { asTracer } from './own-calls';
import { BLOCK_BYTES } from './query-pool';

/** Past this many of one size, a buffer that has been read is left to the garbage collector. */
const MAX_SPARE = 64;

export interface Readback {
  readonly buffer: GpuBuffer;
  readonly bytes: number;
  /** What it held when it was last read. */
  last?: BigUint64Array;
}

/** The buffers through which one device's timestamps reach JavaScript. Each submission in flight has its own. */
export class ReadbackBuffers {
  readonly #spare = new Map<number, Readback[]>();

  take(device: Device, blocks: number): Readback {
    const bytes = BLOCK_BYTES * 2 ** Math.ceil(Math.log2(blocks));
    const spare = this.#spare.get(bytes)?.pop();
    return (
      spare ?? {
        bytes,
        buffer: device.createBuffer({ label: OWN_LABEL, size: bytes, usage: MAP_READ | COPY_DST }),
      }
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
    return isUnchanged ? new BigUint64Array(values.length) : values.slice();
  }
}
