import { type Definition, DefinitionStore } from './definition-store';
import { encodeRecord } from './layouts';
import { RecordType } from './records';

/** A segment repeats these, which are few. */
const REPEATED = new Set([
  RecordType.Process,
  RecordType.Device,
  RecordType.Queue,
  RecordType.Thread,
  RecordType.Warning,
]);

/** It has these only where a record needs them. */
const ON_DEMAND = new Set([RecordType.Name, RecordType.Kernel, RecordType.StackFrame]);

/** Puts the definitions that a record needs before it, so that a reader can begin at any segment. */
export class Segments {
  readonly #repeated: Uint8Array[] = [];
  readonly #definitions = new DefinitionStore();
  readonly #written = new Set<Definition>();
  #frames = 0;

  /** Begins a new segment, and returns its first records. */
  start(): Uint8Array[] {
    this.#written.clear();
    return [encodeRecord(RecordType.Segment, { frames: this.#frames }), ...this.#repeated];
  }

  /** What to write for this record. If that does not fit, call start() and ask again. Otherwise call noteWritten(). */
  recordsFor(record: Uint8Array): Uint8Array[] {
    const records: Uint8Array[] = [];
    if (ON_DEMAND.has(record[0])) this.#definitions.add(record);
    else this.#definitions.writeWithNeeds(record, this.#written, (each) => records.push(each));
    return records;
  }

  noteWritten(record: Uint8Array): void {
    const type: RecordType = record[0];
    if (REPEATED.has(type)) this.#repeated.push(record);
    if (type === RecordType.Frame) this.#frames++;
  }
}
