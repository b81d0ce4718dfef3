// `run --delay` and `--duration`, for one writer of records.

import { fieldsOf } from './cursor';
import { readFields } from './layouts';
import { RecordType, SkipReason } from './records';
import { skippedRecord } from './trace-records';

export interface RunTimes {
  readonly startNs: number;
  /** 0 stands for none. */
  readonly delayNs: number;
  readonly durationNs: number;
}

export class TimeRange {
  readonly #fromNs: number;
  readonly #untilNs: number;
  readonly #skipped = new Set<SkipReason>();
  /** The open windows that began within the range. */
  readonly #windows = new Set<number>();

  /** `onSkip` gets a record once to say that work came before the range, and once to say that it came after. */
  constructor(
    private readonly times: RunTimes,
    private readonly onSkip: (record: Uint8Array) => void,
  ) {
    const { startNs, delayNs, durationNs } = times;
    this.#fromNs = delayNs ? startNs + delayNs : 0;
    this.#untilNs = durationNs ? startNs + delayNs + durationNs : Infinity;
  }

  /** Work has come after the range. */
  get isOver(): boolean {
    return this.#skipped.has(SkipReason.Late);
  }

  /** `timeNs` is when the program did what the record tells of. A definition or a warning has none. */
  admits(record: Uint8Array, timeNs: number | undefined): boolean {
    const type = record[0] as RecordType;
    if (type === RecordType.WindowEnd && !this.#windows.delete(readFields(type, fieldsOf(record)).id))
      return false;
    if (timeNs !== undefined && (timeNs < this.#fromNs || timeNs >= this.#untilNs)) {
      if (type === RecordType.Submission || type === RecordType.WindowEnd) this.#skip(timeNs);
      return false;
    }
    if (type === RecordType.WindowBegin) this.#windows.add(readFields(type, fieldsOf(record)).id);
    return true;
  }

  #skip(timeNs: number): void {
    const reason = timeNs < this.#fromNs ? SkipReason.Early : SkipReason.Late;
    if (this.#skipped.has(reason)) return;
    this.#skipped.add(reason);
    this.onSkip(skippedRecord(reason, Math.max(0, timeNs - this.times.startNs)));
  }
}
