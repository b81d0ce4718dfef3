import type { Attributes } from '../format/attributes';
import { MalformedRecord } from '../format/cursor';
import type { Fields } from '../format/layouts';
import { AttributeKey, type RecordType } from '../format/records';
import type { KernelInfo, NameInfo, ProcessInfo, StackFrame, ThreadInfo } from '../model/catalog';
import { KernelAttribute } from '../model/kernel-attributes';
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

  constructor(private readonly process: ProcessInfo) {}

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

  /** A later record with the same id changes the text. */
  addName({ id, text, file, line, inFunction }: Fields<RecordType.Name>, attributes: Attributes): void {
    const kernelId = attributes.number(AttributeKey.Kernel);
    const kernel = kernelId === undefined ? undefined : defined(this.#kernels, kernelId);
    const source = file
      ? Object.freeze({ ...splitColumn(file), line, ...(inFunction && { function: inFunction }) })
      : undefined;
    Object.assign((this.process.names[id] ??= { text, source, kernel }), { text });
  }

  /** A later record with the same id adds attributes. */
  addKernel({ id, identity }: Fields<RecordType.Kernel>, attributes: Attributes): void {
    const kernel = this.#kernels.get(id) ?? { identity, attributes: new Map() };
    this.#kernels.set(id, kernel);
    attributes.named().forEach((value, name) => kernel.attributes.set(name, value));
    // The Vulkan layer learns the WGSL of a kernel after it was compiled, and before it runs.
    const wgslIdentity = attributes.named().get(KernelAttribute.wgslIdentity);
    if (typeof wgslIdentity !== 'string') return;
    kernel.attributes.set(KernelAttribute.spirvIdentity, identity);
    Object.assign(kernel, { identity: wgslIdentity });
  }

  /** A later record with the same id renames the thread. */
  addThread({ id, name }: Fields<RecordType.Thread>, attributes: Attributes): void {
    const thread = this.#threads.get(id) ?? { id, name };
    this.#threads.set(id, thread);
    thread.name = name;
    thread.whyNoSamples = attributes.text(AttributeKey.WhyNoSamples);
  }

  addStackFrame({ id, caller: callerId, inFunction, file, line }: Fields<RecordType.StackFrame>): void {
    const [{ stacks }, caller] = [this.process, this.stack(callerId)];
    if (!stacks.has(id))
      stacks.set(id, { ...splitColumn(file), line, caller, ...(inFunction && { function: inFunction }) });
  }
}
