import { FieldWriter } from '../../../format/field-writer';
import { AttributeKey, AttributeType, MAX_NAMES, RecordType } from '../../../format/records';
import { KernelAttribute } from '../../../model/kernel-attributes';
import type { SourceLocation } from '../../../model/types';
import type { RecordBus } from './record-bus';

/** The name that every new name gets once there are too many. */
export const OTHER_NAMES = 0;

/** The rest of the ids are kept for kernels, which labels with counters in them must not crowd out. */
const MAX_LABELS = 49_152;
const MAX_NAME_LENGTH = 1024;
const MAX_STACK_FRAMES = 2 ** 18;

export interface KernelFacts {
  readonly identity: string;
  readonly entryPoint: string;
  readonly workgroupSize: string;
  /** Empty unless shaders are to be kept. */
  readonly wgsl: string;
}

/** Numbers the names, kernels and stack frames, and publishes each once. */
export class Definitions {
  readonly #names = new Map<string, number>();
  readonly #kernels = new Map<string, number>();
  #frames = 0;
  #warned = false;

  constructor(private readonly bus: RecordBus) {
    this.name('(other names)');
  }

  name(text: string, { file, line, function: inFunction }: Partial<SourceLocation> = {}, kernel = 0): number {
    text = text.slice(0, MAX_NAME_LENGTH);
    const key = file || kernel ? JSON.stringify([text, file, line, inFunction, kernel]) : ` ${text}`;
    const known = this.#names.get(key);
    if (known !== undefined) return known;
    const id = this.#names.size;
    if (id >= (kernel ? MAX_NAMES : MAX_LABELS)) return this.#overflow();
    this.#names.set(key, id);
    const fields = new FieldWriter()
      .unsigned(id)
      .text(text)
      .text(file ?? '');
    fields.unsigned(line ?? 0).text(inFunction ?? '');
    this.bus.define(RecordType.Name, kernel ? fields.number(AttributeKey.Kernel, kernel) : fields);
    return id;
  }

  /** Returns 0 if there are too many. */
  kernel({ identity, entryPoint, workgroupSize, wgsl }: KernelFacts): number {
    const known = this.#kernels.get(identity);
    if (known !== undefined || this.#kernels.size === MAX_NAMES) return known ?? 0;
    const id = this.#kernels.size + 1;
    this.#kernels.set(identity, id);
    const fields = new FieldWriter().unsigned(id).text(identity);
    if (entryPoint) fields.named(KernelAttribute.entryPoint, AttributeType.Text).text(entryPoint);
    if (workgroupSize) fields.named(KernelAttribute.workgroupSize, AttributeType.Text).text(workgroupSize);
    if (wgsl) fields.named(KernelAttribute.wgsl, AttributeType.Bytes).block(new TextEncoder().encode(wgsl));
    this.bus.define(RecordType.Kernel, fields);
    return id;
  }

  /** Returns 0 if there are too many. */
  addStackFrame(caller: number, inFunction: string, file: string, line: number, column: number): number {
    if (this.#frames === MAX_STACK_FRAMES) return 0;
    const fields = new FieldWriter().unsigned(++this.#frames).unsigned(caller).text(inFunction).text(file);
    this.bus.define(RecordType.StackFrame, fields.unsigned(line).unsigned(column));
    return this.#frames;
  }

  #overflow(): number {
    if (!this.#warned) {
      const warning =
        `The program uses more than ${MAX_LABELS} different zone names, so the rest are grouped as "(other names)". ` +
        'Keep counters and ids out of names and labels.';
      this.bus.define(RecordType.Warning, new FieldWriter().text(warning));
    }
    this.#warned = true;
    return OTHER_NAMES;
  }
}
