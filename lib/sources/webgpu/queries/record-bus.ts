// Carries the records of this thread's WebGPU devices to the tracers and files that want them.

import { RecordType } from '../../../format/records';
import { processRecord } from '../../../format/trace-records';
import { host } from './host';

/** The GPU object and the session that a record is about. 0 stands for all. */
export interface Scope {
  readonly gpu: number;
  readonly session: number;
}

export const EVERYONE: Scope = { gpu: 0, session: 0 };

export interface Reader {
  includes(scope: Scope): boolean;
  readonly wantsHostSpans: boolean;
  /** `timeNs` is when the program did what the record tells of. A definition or a warning has none. */
  write(record: Uint8Array, timeNs?: number): void;
  /** Writes out what it has kept back. */
  flush?(): void;
}

export class RecordBus {
  readonly #readers = new Set<Reader>();
  readonly #definitions: { scope: Scope; record: Uint8Array }[] = [];
  wantsHostSpans = false;

  constructor() {
    const record = processRecord(host.describe(), host.nowNs(), [['oneThread', 1]]);
    this.#definitions.push({ scope: EVERYONE, record });
  }

  /** The reader first gets all that has been defined so far. */
  add(reader: Reader): void {
    for (const { scope, record } of this.#definitions) if (reader.includes(scope)) reader.write(record);
    this.#readers.add(reader);
    this.wantsHostSpans ||= reader.wantsHostSpans;
  }

  remove(reader: Reader): void {
    this.#readers.delete(reader);
    this.wantsHostSpans = [...this.#readers].some(({ wantsHostSpans }) => wantsHostSpans);
  }

  /** Publishes a record that later readers need too. */
  define(record: Uint8Array, scope = EVERYONE): void {
    this.#definitions.push({ scope, record });
    this.publish(record, scope);
  }

  flush(): void {
    for (const reader of this.#readers) reader.flush?.();
  }

  publish(record: Uint8Array, scope: Scope, timeNs?: number): void {
    const isHostSpan = (record[0] as RecordType) === RecordType.HostSpan;
    for (const reader of this.#readers)
      if (reader.includes(scope) && (reader.wantsHostSpans || !isHostSpan)) reader.write(record, timeNs);
  }
}
