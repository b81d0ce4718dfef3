import { Attributes } from './attributes';
import { fieldsOf } from './cursor';
import { encodeRecord, readFields } from './layouts';
import { AttributeKey, RecordType } from './records';
import { readSubmission } from './submission-record';

/** A segment repeats these, which are few. */
const REPEATED = new Set([
  RecordType.Process,
  RecordType.Device,
  RecordType.Queue,
  RecordType.Thread,
  RecordType.Warning,
]);

type Reference = readonly [type: RecordType, id: number | undefined];

const attributes = new Attributes();

function referencesOf(record: Uint8Array): Reference[] {
  const [type, cursor] = [record[0] as RecordType, fieldsOf(record)];
  switch (type) {
    case RecordType.Submission:
      return readSubmission(record).events.flatMap(({ isEnd, name, stack }): Reference[] =>
        isEnd
          ? []
          : [
              [RecordType.Name, name],
              [RecordType.StackFrame, stack],
            ],
      );
    case RecordType.WindowBegin:
      return [[RecordType.Name, readFields(type, cursor).name]];
    case RecordType.StackFrame:
      return [[RecordType.StackFrame, readFields(type, cursor).caller]];
    case RecordType.HostSpan:
      return [
        [RecordType.Name, readFields(type, cursor).name],
        [RecordType.StackFrame, attributes.read(cursor).number(AttributeKey.Stack)],
        [RecordType.StackFrame, attributes.number(AttributeKey.Site)],
        [RecordType.Name, attributes.number(AttributeKey.Name)],
        [RecordType.Name, attributes.number(AttributeKey.Label)],
      ];
    case RecordType.Name:
      readFields(type, cursor);
      return [[RecordType.Kernel, attributes.read(cursor).number(AttributeKey.Kernel)]];
    default:
      return [];
  }
}

/** Puts the definitions that a record needs before it, so that a reader can begin at any segment. */
export class Segments {
  readonly #repeated: Uint8Array[] = [];
  readonly #definitions = new Map<string, Uint8Array>();
  readonly #written = new Set<Uint8Array>();
  #frames = 0;

  /** Begins a new segment, and returns its first records. */
  start(): Uint8Array[] {
    this.#written.clear();
    return [encodeRecord(RecordType.Segment, { frames: this.#frames }), ...this.#repeated];
  }

  /** What to write for this record. If that does not fit, call start() and ask again. Otherwise call noteWritten(). */
  recordsFor(record: Uint8Array): Uint8Array[] {
    const type: RecordType = record[0];
    if (type !== RecordType.Name && type !== RecordType.Kernel && type !== RecordType.StackFrame)
      return this.#withDefinitions(record, []);
    // A segment has these definitions only where a record needs them.
    this.#definitions.set(`${type} ${readFields(type, fieldsOf(record)).id}`, record);
    return [];
  }

  noteWritten(record: Uint8Array): void {
    const type: RecordType = record[0];
    if (REPEATED.has(type)) this.#repeated.push(record);
    if (type === RecordType.Frame) this.#frames++;
  }

  #withDefinitions(record: Uint8Array, out: Uint8Array[]): Uint8Array[] {
    for (const [type, id] of referencesOf(record)) {
      const definition = this.#definitions.get(`${type} ${id}`);
      if (!definition || this.#written.has(definition)) continue;
      this.#written.add(definition);
      this.#withDefinitions(definition, out);
    }
    out.push(record);
    return out;
  }
}
