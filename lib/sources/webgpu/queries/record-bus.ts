// Carries the records of this thread's WebGPU devices to the tracers and files that want them.

import { encodeRecord } from '../../../format/chunk';
import { FieldWriter } from '../../../format/field-writer';
import { RecordType } from '../../../format/records';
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
}

export class RecordBus {
  readonly #readers = new Set<Reader>();
  readonly #definitions: { scope: Scope; record: Uint8Array }[] = [];
  wantsHostSpans = false;

  constructor() {
    const { pid, command, name } = host.describe();
    const fields = new FieldWriter().unsigned(pid).text(command).text(name).time(host.nowNs());
    this.define(RecordType.Process, fields.uint64(BigInt(Date.now()) * 1_000_000n));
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
  define(type: RecordType, fields: FieldWriter, scope = EVERYONE): void {
    const record = encodeRecord(type, fields);
    this.#definitions.push({ scope, record });
    this.#send(record, scope);
  }

  publish(type: RecordType, fields: FieldWriter, scope: Scope, timeNs?: number): void {
    this.#send(encodeRecord(type, fields), scope, timeNs);
  }

  #send(record: Uint8Array, scope: Scope, timeNs?: number): void {
    const isHostSpan = (record[0] as RecordType) === RecordType.HostSpan;
    for (const reader of this.#readers)
      if (reader.includes(scope) && (reader.wantsHostSpans || !isHostSpan)) reader.write(record, timeNs);
  }
}
