// Keeps the records that others refer to by id, and finds those that a record needs before it.

import { Attributes } from './attributes';
import { fieldsOf } from './cursor';
import { readFields } from './layouts';
import { AttributeKey, RecordType } from './records';
import { openSubmission } from './submission-record';

/** The records that define one thing. Only a kernel has several. */
export type Definition = readonly Uint8Array[];

type Need = (type: RecordType, id: number | undefined) => void;

const DEFINING = new Set([
  RecordType.Device,
  RecordType.Queue,
  RecordType.Name,
  RecordType.Counter,
  RecordType.Kernel,
  RecordType.Thread,
  RecordType.StackFrame,
]);

export const isDefinition = (type: RecordType): boolean => DEFINING.has(type);

/** Calls `need` with all that a record refers to. `need` must not read other records. */
function forEachReference(record: Uint8Array, need: Need, attributes: Attributes): void {
  const [type, cursor] = [record[0] as RecordType, fieldsOf(record)];
  switch (type) {
    case RecordType.Submission:
    case RecordType.SubmissionPart: {
      const [{ queue }, events] = openSubmission(record);
      need(RecordType.Queue, queue);
      while (!events.done) {
        events.next();
        if (events.isEnd) continue;
        need(RecordType.Name, events.name);
        need(RecordType.StackFrame, events.attribute(AttributeKey.Stack));
      }
      return;
    }
    case RecordType.QueueLabel: {
      const { queue, name } = readFields(type, cursor);
      return (need(RecordType.Queue, queue), need(RecordType.Name, name));
    }
    case RecordType.WindowBegin:
      return need(RecordType.Name, readFields(type, cursor).name);
    case RecordType.WindowEnd:
      return readFields(type, cursor).lastSequences.forEach(([queue]) => need(RecordType.Queue, queue));
    case RecordType.HostSpan: {
      const { thread, name } = readFields(type, cursor);
      need(RecordType.Thread, thread);
      need(RecordType.Name, name);
      break;
    }
    case RecordType.CpuTime:
      need(RecordType.Thread, readFields(type, cursor).thread);
      break;
    case RecordType.UntimedWork:
    case RecordType.Name:
      readFields(type, cursor);
      break;
    case RecordType.StackFrame:
      return need(RecordType.StackFrame, readFields(type, cursor).caller);
    case RecordType.CounterSample:
      return need(RecordType.Counter, readFields(type, cursor).counter);
    case RecordType.Queue:
    case RecordType.Counter:
    case RecordType.Clock:
      return need(RecordType.Device, readFields(type, cursor).device);
    default:
      return;
  }
  attributes.read(cursor);
  need(RecordType.StackFrame, attributes.number(AttributeKey.Stack));
  need(RecordType.StackFrame, attributes.number(AttributeKey.Site));
  need(RecordType.Name, attributes.number(AttributeKey.Name));
  need(RecordType.Name, attributes.number(AttributeKey.Label));
  need(RecordType.Kernel, attributes.number(AttributeKey.Kernel));
  need(RecordType.Queue, attributes.number(AttributeKey.Queue));
}

export class DefinitionStore {
  /** The size of all that it holds. */
  bytes = 0;
  /** By the type of their records, and then by their id. */
  readonly #definitions: (Map<number, Definition> | undefined)[] = [];
  readonly #attributes = new Attributes();

  /** It keeps the record itself. A later one with the same id adds to a kernel, and replaces anything else. */
  add(record: Uint8Array): void {
    const type: RecordType = record[0];
    const [ofType, id] = [
      (this.#definitions[type] ??= new Map<number, Definition>()),
      fieldsOf(record).unsigned(),
    ];
    const earlier = ofType.get(id) ?? [];
    if (type !== RecordType.Kernel) this.bytes -= earlier.at(0)?.length ?? 0;
    this.bytes += record.length;
    ofType.set(id, type === RecordType.Kernel ? [...earlier, record] : [record]);
  }

  newestOf(type: RecordType): Definition | undefined {
    return [...(this.#definitions[type]?.values() ?? [])].at(-1);
  }

  /** Passes the record to `write`, after the definitions that it needs and that `written` lacks. It adds those to `written`. */
  writeWithNeeds(record: Uint8Array, written: Set<Definition>, write: (record: Uint8Array) => void): void {
    const missing: Definition[] = [];
    const need: Need = (type, id) => {
      const definition = id !== undefined && this.#definitions[type]?.get(id);
      if (!definition || written.has(definition)) return;
      written.add(definition);
      missing.push(definition);
    };
    forEachReference(record, need, this.#attributes);
    // Two of them may need a third that is missing too, so each counts as written only once its turn has come.
    for (const definition of missing) written.delete(definition);
    for (const definition of missing) {
      if (written.has(definition)) continue;
      written.add(definition);
      for (const each of definition) this.writeWithNeeds(each, written, write);
    }
    write(record);
  }
}
