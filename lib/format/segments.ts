import { encodeRecord } from './chunk';
import { Attributes } from './attributes';
import { fieldsOf } from './cursor';
import { FieldWriter } from './field-writer';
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
/** These it has only where a record needs them. */
const ON_DEMAND = new Set([RecordType.Name, RecordType.Kernel, RecordType.StackFrame]);

type Reference = readonly [type: RecordType, id: number | undefined];

const attributes = new Attributes();

function referencesOf(record: Uint8Array): Reference[] {
  const fields = fieldsOf(record);
  const nth = (index: number): number =>
    index > 0 ? (fields.skipNumber(), nth(index - 1)) : fields.unsigned();
  switch (record[0] as RecordType) {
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
      return [[RecordType.Name, nth(2)]];
    case RecordType.StackFrame:
      return [[RecordType.StackFrame, nth(1)]];
    case RecordType.HostSpan: {
      const [name] = [nth(1), fields.uint64(), fields.unsigned()];
      return [
        [RecordType.Name, name],
        [RecordType.StackFrame, attributes.read(fields).number(AttributeKey.Stack)],
      ];
    }
    case RecordType.Name:
      void [nth(0), fields.text(), fields.text(), nth(0), fields.text()];
      return [[RecordType.Kernel, attributes.read(fields).number(AttributeKey.Kernel)]];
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
    return [encodeRecord(RecordType.Segment, new FieldWriter().unsigned(this.#frames)), ...this.#repeated];
  }

  /** What to write for this record. If that does not fit, call start() and ask again. Otherwise call noteWritten(). */
  recordsFor(record: Uint8Array): Uint8Array[] {
    const type: RecordType = record[0];
    if (!ON_DEMAND.has(type)) return this.#withDefinitions(record, []);
    this.#definitions.set(`${type} ${fieldsOf(record).unsigned()}`, record);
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
