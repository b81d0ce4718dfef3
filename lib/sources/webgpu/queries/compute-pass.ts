// WebGPU times only whole passes. To time each dispatch, the program's pass is ended before its second dispatch, and a
// new one is begun with the same state. The program keeps the first pass, whose calls go to the latest.

import { DropReason, Kind } from '../../../format/records';
import { currentLayer } from '../../../libraries/current-layer';
import type { Method } from '../../../util/wrap-method';
import type { Labelled, Pass, TimestampWrites } from '../api';
import { DISPATCH } from '../details';
import { type Handler, intercept, oncePerClass } from '../intercept';
import type { PipelineName } from './definitions';
import { type Label, LabelStack } from './labels';
import { asTracer, inProgramCalls } from './own-calls';
import { type BegunPass, type Recording, type Work } from './recording';
import { source } from './source';

/** One compute pass of the program. */
class ComputePass {
  /** The real pass that takes its commands now. */
  current: Pass;
  #work: Work;
  #dispatches = 0;
  #splittable: boolean;
  #ended = false;

  readonly #label: () => string;
  readonly #ownWrites: TimestampWrites | undefined;
  readonly #labels: LabelStack;
  #layer: { text: string; around: readonly Label[]; labels: readonly Label[] } | undefined;

  // The state that a new pass must be given.
  #pipeline: object | undefined;
  #pipelineName: PipelineName | undefined;
  readonly #bindGroups = new Map<unknown, unknown[]>();
  readonly #immediates = new Map<string, [number, Uint8Array]>();
  readonly #debugGroups: string[] = [];

  constructor(
    private readonly recording: Recording,
    pass: Pass,
    { work, ownWrites, label }: BegunPass,
  ) {
    this.current = pass;
    this.#work = work;
    this.#splittable = ownWrites === undefined;
    this.#ownWrites = ownWrites;
    let text: string | undefined;
    this.#label = () => (text ??= label());
    this.#labels = new LabelStack(recording.wanted.detail >= DISPATCH, this.#label, recording.labels);
  }

  /** Any other call is the program's mistake, and must give only the error that it gives untraced. */
  get isOpen(): boolean {
    return !this.#ended && !this.recording.finished;
  }

  setPipeline(pipeline: Labelled): void {
    this.#pipeline = pipeline;
    this.#pipelineName = source.definitions.nameOfPipeline(pipeline, this.recording.wanted.shaders);
  }

  /** The offsets are copied, because the program may change its array. */
  setBindGroup([index, group, offsets, start, length]: unknown[]): void {
    if (offsets === undefined || offsets === null) this.#bindGroups.set(index, [index, group]);
    else if (ArrayBuffer.isView(offsets) && length !== undefined)
      this.#bindGroups.set(index, [
        index,
        group,
        [...(offsets as Uint32Array).subarray(Number(start), Number(start) + Number(length))],
      ]);
    else if (Array.isArray(offsets) || ArrayBuffer.isView(offsets))
      this.#bindGroups.set(index, [index, group, [...(offsets as number[])]]);
    else this.keepWhole();
  }

  setImmediates([offset, data, from = 0, count]: unknown[]): void {
    const view = ArrayBuffer.isView(data) ? data : new Uint8Array(data as ArrayBuffer);
    const unit = (view as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
    const end = count === undefined ? undefined : (Number(from) + Number(count)) * unit;
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice(
      Number(from) * unit,
      end,
    );
    // Ranges may overlap, so they are kept in the order in which they were last set.
    const key = `${Number(offset)} ${bytes.length}`;
    this.#immediates.delete(key);
    this.#immediates.set(key, [Number(offset), bytes]);
  }

  pushDebugGroup(text: string): void {
    this.#debugGroups.push(text);
    this.#labels.push(text);
  }

  popDebugGroup(): void {
    this.#debugGroups.pop();
    this.#labels.pop();
  }

  /** Call this when the pass has state that cannot be set again. */
  keepWhole(): void {
    this.#splittable = false;
  }

  /** `groups` are the workgroup counts of a direct dispatch. */
  beforeDispatch(groups: number[] | undefined, callee: Method): void {
    const { recording } = this;
    const windows = source.encodingWindows();
    const timesEach = recording.wanted.detail >= DISPATCH;
    if (this.#dispatches > 0 && (timesEach || windows !== this.#work.windows)) {
      if (!this.#splittable) return this.#shareWork(windows, DropReason.OwnTimestamps);
      if (this.#work.reason && !recording.hasQueries) return recording.addUntimed(DropReason.NoQueries);
      if (!recording.takeSplit()) return this.#shareWork(windows, DropReason.TooManyPasses);
      asTracer(() => this.#split());
    }
    const work = this.#work;
    if (this.#pipelineName) work.names.add(this.#pipelineName);
    if (this.#dispatches++ > 0) return;
    recording.work.push(work);
    work.windows = windows;
    if (!timesEach) return;
    work.groups = groups;
    work.innerLabels = this.#labelsWithLayer();
    if (recording.wanted.stacks) work.stack = asTracer(() => source.stacks.capture(callee));
  }

  afterEnd(): void {
    this.#ended = true;
    const ownWrites = this.#ownWrites;
    if (ownWrites && this.#dispatches > 0)
      asTracer(() => this.recording.copyOwnTimestamps(this.#work, ownWrites));
  }

  #split(): void {
    const { recording, current: old } = this;
    this.#debugGroups.forEach(() => old.popDebugGroup());
    old.end();
    this.#work = recording.newWork(Kind.Dispatch);
    this.#dispatches = 0;
    const pass = recording.withQueries(this.#work, (timestampWrites) =>
      recording.encoder.beginComputePass({
        label: this.#label(),
        ...(timestampWrites && { timestampWrites }),
      }),
    );
    this.current = pass;
    for (const text of this.#debugGroups) pass.pushDebugGroup(text);
    if (this.#pipeline) pass.setPipeline(this.#pipeline);
    for (const args of this.#bindGroups.values()) pass.setBindGroup(...args);
    for (const [offset, bytes] of this.#immediates.values()) pass.setImmediates(offset, bytes);
  }

  /** Adds a dispatch to the zone of those before it, which then is no longer that of one dispatch. */
  #shareWork(windows: string, reason: DropReason): void {
    const work = this.#work;
    if (this.#pipelineName) work.names.add(this.#pipelineName);
    if (work.kind === Kind.Dispatch) this.recording.addUntimed(reason);
    this.recording.addUntimed(reason);
    Object.assign(work, {
      kind: Kind.Barrier,
      groups: undefined,
      stack: 0,
      innerLabels: this.#labels.ownLabels,
    });
    if (windows !== work.windows) work.windows = '';
  }

  #labelsWithLayer(): readonly Label[] {
    const [text, around] = [currentLayer.name, this.#labels.labels];
    if (text !== this.#layer?.text || around !== this.#layer.around) {
      const labels = text ? [...around, { name: source.definitions.name(text) }] : around;
      this.#layer = { text, around, labels };
    }
    return this.#layer.labels;
  }
}

const passes = new WeakMap<object, ComputePass>();

/** A handler that passes the call on to the current pass, and then tells `note` unless it threw. */
function forward(note?: (pass: ComputePass, args: unknown[]) => void): Handler<ComputePass> {
  return (pass, { original, args }) => {
    const result = original.apply(pass.current, args);
    if (pass.isOpen) note?.(pass, args);
    return result;
  };
}

function dispatch(groupsOf: (args: unknown[]) => number[] | undefined): Handler<ComputePass> {
  return (pass, { original, args, callee }) => {
    if (pass.isOpen) pass.beforeDispatch(groupsOf(args), callee);
    return original.apply(pass.current, args);
  };
}

/** Only plain numbers are read, because converting anything else again could run the program's code. */
function groupCounts([x, y = 1, z = 1]: unknown[]): number[] | undefined {
  const counts = [x, y, z];
  return counts.every((count) => typeof count === 'number') ? counts.map((count) => count >>> 0) : undefined;
}

const HANDLERS: Record<string, Handler<ComputePass>> = {
  setPipeline: forward((pass, [pipeline]) => pass.setPipeline(pipeline as Labelled)),
  setBindGroup: forward((pass, args) => pass.setBindGroup(args)),
  setImmediates: forward((pass, args) => pass.setImmediates(args)),
  pushDebugGroup: forward((pass, [text]) => pass.pushDebugGroup(String(text))),
  popDebugGroup: forward((pass) => pass.popDebugGroup()),
  insertDebugMarker: forward(),
  writeTimestamp: forward(),
  dispatchWorkgroups: dispatch(groupCounts),
  dispatchWorkgroupsIndirect: dispatch(() => undefined),
  end: forward((pass) => pass.afterEnd()),
};

const wrapClassOf = oncePerClass((prototype) => {
  // A method that is newer than this list may set state.
  const unknown = forward((pass) => pass.keepWhole());
  const methods = Object.entries(Object.getOwnPropertyDescriptors(prototype))
    .filter(([name, { value }]) => typeof value === 'function' && name !== 'constructor')
    .map(([name]) => [name, HANDLERS[name] ?? unknown] as const);
  intercept(prototype, inProgramCalls(passes), Object.fromEntries(methods));
});

export function watchComputePass(recording: Recording, pass: Pass, begun: BegunPass): void {
  wrapClassOf(pass);
  passes.set(pass, new ComputePass(recording, pass, begun));
}
