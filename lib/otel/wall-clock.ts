import type { HrTime } from '@opentelemetry/api';
import type { Catalog } from '../model/catalog';

const MS = 1_000_000n;

/** Converts a trace's times to times since 1970. */
export class WallClock {
  #offsetNs: bigint | undefined;
  #originNs = 0n;

  /**
   * Updates the offset to the wall clock. The one in the trace is more precise than Date.now(), so it is used until
   * the two disagree, as they do after the system's clock is set or the machine has slept.
   */
  synchronize({ originNs, processes }: Catalog): void {
    this.#offsetNs ??= processes[0].wallOffsetNs;
    const beforeNs = process.hrtime.bigint();
    const wallNs = BigInt(Date.now()) * MS;
    const [least, most] = [wallNs - process.hrtime.bigint(), wallNs + MS - beforeNs];
    if (this.#offsetNs < least - MS || this.#offsetNs > most + MS) this.#offsetNs = (least + most) / 2n;
    this.#originNs = originNs + this.#offsetNs;
  }

  at(timeNs: number): HrTime {
    const ns = this.#originNs + BigInt(timeNs);
    return [Number(ns / 1_000_000_000n), Number(ns % 1_000_000_000n)];
  }
}
