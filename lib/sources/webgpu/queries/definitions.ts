import { encodeRecord } from '../../../format/layouts';
import { AttributeKey, MAX_NAMES, RecordType } from '../../../format/records';
import { warningRecord } from '../../../format/trace-records';
import { withoutShaderUrls } from '../../../libraries/babylon';
import { KernelAttribute } from '../../../model/kernel-attributes';
import type { SourceLocation } from '../../../model/types';
import type { Labelled } from '../api';
import { kernelOf, nameOf, type WgslKernel } from '../pipelines';
import { LabelCounters } from './label-counters';
import type { RecordBus } from './record-bus';

/** The name that every new name gets once there are too many. */
export const OTHER_NAMES = 0;

/** The rest of the ids are kept for kernels, which labels with counters in them must not crowd out. */
const MAX_LABELS = 49_152;
const MAX_NAME_LENGTH = 1024;
const MAX_STACK_FRAMES = 2 ** 18;

export interface PipelineName {
  readonly text: string;
  readonly id: number;
  readonly kernel?: number;
}

/** Numbers the names, kernels and stack frames, and publishes each once. */
export class Definitions {
  readonly #names = new Map<string, number>();
  readonly #kernels = new Map<string, number>();
  readonly #pipelines = new WeakMap<object, PipelineName & { label: string }>();
  #frames = 0;
  #warned = false;
  /** The name of each submission, and of the call that makes it. */
  readonly submit: number;
  readonly counters = new LabelCounters((from, to) => this.#rename(from, to));

  constructor(private readonly bus: RecordBus) {
    this.name('(other names)');
    this.submit = this.name('submit');
  }

  name(text: string, { file, line, function: inFunction }: Partial<SourceLocation> = {}, kernel = 0): number {
    text = text.slice(0, MAX_NAME_LENGTH);
    const key = file || kernel ? JSON.stringify([text, file, line, inFunction, kernel]) : ` ${text}`;
    const known = this.#names.get(key);
    if (known !== undefined) return known;
    const id = this.#names.size;
    if (id >= (kernel ? MAX_NAMES : MAX_LABELS)) return this.#overflow();
    this.#names.set(key, id);
    const fields = { id, text, file: file ?? '', line: line ?? 0, inFunction: inFunction ?? '' };
    this.bus.define(encodeRecord(RecordType.Name, fields, [[AttributeKey.Kernel, kernel || undefined]]));
    return id;
  }

  /** The name of a pipeline that has just been set. Its label may have changed since the last time. */
  nameOfPipeline(pipeline: Labelled, keepsShaders: boolean): PipelineName | undefined {
    const kernel = kernelOf(pipeline);
    if (!kernel) return undefined;
    const [known, { label }] = [this.#pipelines.get(pipeline), pipeline];
    if (known?.label === label) return known;
    const text = nameOf(kernel, label);
    const kernelId = this.#kernel(kernel, keepsShaders);
    const name = { label, text, id: this.name(text, {}, kernelId), kernel: kernelId };
    this.#pipelines.set(pipeline, name);
    return name;
  }

  #rename(from: string, text: string): void {
    const id = this.#names.get(` ${from}`);
    if (id) this.bus.define(encodeRecord(RecordType.Name, { id, text, file: '', line: 0, inFunction: '' }));
  }

  /** Returns 0 if there are too many. */
  #kernel({ identity, entryPoint, workgroupSize, wgsl, glsl }: WgslKernel, keepsShaders: boolean): number {
    const known = this.#kernels.get(identity);
    if (known !== undefined || this.#kernels.size === MAX_NAMES) return known ?? 0;
    const id = this.#kernels.size + 1;
    this.#kernels.set(identity, id);
    this.bus.define(
      encodeRecord(RecordType.Kernel, { id, identity }, [
        [KernelAttribute.entryPoint, entryPoint || undefined],
        [KernelAttribute.workgroupSize, workgroupSize || undefined],
        [
          KernelAttribute[glsl ? 'glsl' : 'wgsl'],
          keepsShaders ? new TextEncoder().encode(withoutShaderUrls(glsl ?? wgsl)) : undefined,
        ],
      ]),
    );
    return id;
  }

  /** Returns 0 if there are too many. */
  addStackFrame(caller: number, inFunction: string, file: string, line: number, column: number): number {
    if (this.#frames === MAX_STACK_FRAMES) return 0;
    const id = ++this.#frames;
    this.bus.define(encodeRecord(RecordType.StackFrame, { id, caller, inFunction, file, line, column }));
    return id;
  }

  #overflow(): number {
    if (!this.#warned) {
      const warning =
        `The program uses more than ${MAX_LABELS} different zone names, so the rest are grouped as "(other names)". ` +
        'Keep counters and ids out of names and labels.';
      this.bus.define(warningRecord(warning));
    }
    this.#warned = true;
    return OTHER_NAMES;
  }
}
