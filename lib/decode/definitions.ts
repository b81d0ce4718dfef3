import type { Attributes } from '../format/attributes';
import { type Cursor, MalformedRecord } from '../format/cursor';
import { AttributeKey, MAX_NAMES } from '../format/records';
import type { KernelInfo, NameInfo, ProcessInfo, StackFrame, ThreadInfo } from '../model/catalog';
import { splitColumn } from '../util/source-maps/position';

/** The entry that an earlier record defined. */
export function defined<T>(table: ReadonlyMap<number, T>, id: number): T {
  const found = table.get(id);
  if (found === undefined) throw new MalformedRecord(`a record refers to ${id}, which is undefined`);
  return found;
}

/**
 * Decodes the names, kernels, threads and stack frames of one process, and finds them by id for later records. Each
 * segment of a file repeats the definitions that it needs, so the same one may come many times.
 */
export class Definitions {
  readonly #kernels = new Map<number, KernelInfo>();
  readonly #threads = new Map<number, ThreadInfo>();

  constructor(
    private readonly process: ProcessInfo,
    private readonly attributes: Attributes,
  ) {}

  name(id: number): NameInfo {
    const name = this.process.names[id];
    if (name === undefined) throw new MalformedRecord('a zone has an undefined name');
    return name;
  }

  thread(id: number): ThreadInfo {
    return defined(this.#threads, id);
  }

  /** Undefined for no id, or for 0. */
  stack(id: number | undefined): StackFrame | undefined {
    return id ? defined(this.process.stacks, id) : undefined;
  }

  readName(fields: Cursor): void {
    const [id, text, file] = [fields.below(MAX_NAMES), fields.text(), fields.text()];
    const [line, inFunction] = [fields.unsigned(), fields.text()];
    const kernelId = this.attributes.read(fields).number(AttributeKey.Kernel);
    const kernel = kernelId === undefined ? undefined : defined(this.#kernels, kernelId);
    const source = file
      ? Object.freeze({ ...splitColumn(file), line, ...(inFunction && { function: inFunction }) })
      : undefined;
    this.process.names[id] ??= { text, source, kernel };
  }

  /** A later record with the same id adds attributes. */
  readKernel(fields: Cursor): void {
    const [id, identity] = [fields.unsigned(), fields.text()];
    const attributes = this.attributes.read(fields).named();
    const known = this.#kernels.get(id);
    if (known) attributes.forEach((value, name) => known.attributes.set(name, value));
    else this.#kernels.set(id, { identity, attributes });
  }

  /** A later record with the same id renames the thread. */
  readThread(fields: Cursor): void {
    const [id, name] = [fields.unsigned(), fields.text()];
    const known = this.#threads.get(id);
    if (known) known.name = name;
    else this.#threads.set(id, { id, name });
  }

  readStackFrame(fields: Cursor): void {
    const [id, caller] = [fields.below(2 ** 32), this.stack(fields.unsigned())];
    const [inFunction, file, line] = [fields.text(), fields.text(), fields.unsigned()];
    const { stacks } = this.process;
    if (!stacks.has(id))
      stacks.set(id, { ...splitColumn(file), line, caller, ...(inFunction && { function: inFunction }) });
  }
}
