// WebGPU times only whole passes. To time each dispatch, the program's pass is ended before its second dispatch, and a
// new one is begun with the same state. The program keeps the first pass, whose calls go to the latest. A pass stays whole
// where a timestamp may go inside it, and where a limit on the overhead leaves its dispatches untimed.

import { DropReason, Kind } from '../../../format/records';
import { currentLayer } from '../../../libraries/current-layer';
import { createSideTable } from '../../../util/side-table';
import { type Method, wrapMethod } from '../../../util/wrap-method';
import type { Labelled, Pass, TimestampWrites } from '../api';
import { DISPATCH } from '../details';
import { handleCall, type Handler, intercept, oncePerClass } from '../intercept';
import { PassState } from '../pass-state';
import { tracingTime } from '../tracing-time';
import type { PipelineName } from './definitions';
import { type Label, LabelStack } from './labels';
import { asTracer, inProgramCalls, ownCalls } from './own-calls';
import { addName, type BegunPass, type Dispatches, type Recording, type Work } from './recording';
import { source } from './source';

/** One compute pass of the program. */
class ComputePass {
  /** The real pass that takes its commands now. */
  current: Pass;
  #work: Work;
  #dispatches = 0;
  #splittable: boolean;
  #ended = false;
  /** The current part holds a dispatch that is timed for being rare, and must hold no other. */
  #holdsRare = false;
  /** That of the first dispatch of the current part. */
  #firstName: PipelineName | undefined;
  /** The latest untimed dispatches, while a further one with their group counts would only be counted among them. */
  #repeatable: Dispatches | undefined;

  readonly #label: () => string;
  readonly #ownWrites: TimestampWrites | undefined;
  readonly #labels: LabelStack;
  #layer: { text: string; around: readonly Label[]; labels: readonly Label[] } | undefined;

  readonly state = new PassState();
  #pipelineName: PipelineName | undefined;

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
    this.#repeatable = undefined;
    this.state.pipeline = pipeline;
    this.#pipelineName = source.definitions.nameOfPipeline(pipeline, this.recording.wanted.shaders);
  }

  setBindGroup(args: unknown[]): void {
    if (!this.state.setBindGroup(args)) this.keepWhole();
  }

  pushDebugGroup(text: string): void {
    this.#repeatable = undefined;
    this.state.debugGroups.push(text);
    this.#labels.push(text);
  }

  popDebugGroup(): void {
    this.#repeatable = undefined;
    this.state.debugGroups.pop();
    this.#labels.pop();
  }

  /** Call this when the pass has state that cannot be set again. */
  keepWhole(): void {
    this.#splittable = false;
  }

  /** The short way for a direct dispatch. It returns false unless it has counted the dispatch. */
  countsRepeat(x: unknown, y: unknown = 1, z: unknown = 1): boolean {
    const last = this.#repeatable;
    const groups = last?.groups;
    if (!groups || x !== groups[0] || y !== groups[1] || z !== groups[2]) return false;
    if (currentLayer.name !== this.#layer!.text || source.windowTrackers.length > 0) return false;
    last.count++;
    return true;
  }

  /** `groups` are the workgroup counts of a direct dispatch. */
  beforeDispatch(groups: number[] | undefined, callee: Method): void {
    const { recording } = this;
    const { wanted, lot, timing } = recording;
    const windows = source.encodingWindows();
    const timesEach = wanted.detail >= DISPATCH;
    this.#repeatable = undefined;
    // The first run of such a model goes on from a callback once it has compiled, and only later ones have the program's line.
    if (this.#pipelineName && (currentLayer.lateNames || !source.usage.hasLaunched(this.state.pipeline!)))
      source.usage.noteLaunch(this.state.pipeline as Labelled, callee);
    const isRare = !lot.isChosen && timing.sampler.isRare(this.#pipelineName?.id ?? 0, shapeOf(groups));
    const isFirst = this.#dispatches === 0;
    const wantsOwnPart = isFirst
      ? (isRare || windows !== '') && this.#work.reason === DropReason.NotSampled
      : (timesEach && lot.isChosen) || isRare || this.#holdsRare || windows !== this.#work.windows;
    const whyNoPart =
      wantsOwnPart || (timesEach && !isFirst) ? this.#whyNoPart(wantsOwnPart) : DropReason.None;
    if (whyNoPart && !isFirst && !this.#work.unsampled) return this.#addUntimed(windows, whyNoPart);
    if (wantsOwnPart && !whyNoPart) this.#startPart();

    const work = this.#work;
    addName(work, this.#pipelineName);
    const stack = timesEach && wanted.stacks ? asTracer(() => source.stacks.capture(callee)) : 0;
    if (this.#dispatches++ > 0) return timesEach ? this.#addUnsampled(groups, stack) : undefined;
    recording.addWork(work);
    work.windows = windows;
    if (!timesEach) return;
    this.#holdsRare = isRare;
    this.#firstName = this.#pipelineName;
    work.groups = groups;
    work.innerLabels = this.#labelsWithLayer();
    work.stack = stack;
  }

  afterEnd(): void {
    this.#ended = true;
    this.#repeatable = undefined;
    this.recording.hasOpenPass = false;
    const ownWrites = this.#ownWrites;
    if (ownWrites && this.#dispatches > 0)
      asTracer(() => this.recording.copyOwnTimestamps(this.#work, ownWrites));
  }

  get #dividesInside(): boolean {
    const { timesInsidePasses, pool } = this.recording.timing;
    return timesInsidePasses && !this.#work.reason && pool.hasPair;
  }

  /** Why the next dispatch could have no part of its own. If it `isWanted` and can, a pass is set aside for it. */
  #whyNoPart(isWanted: boolean): DropReason {
    if (!this.#splittable) return DropReason.OwnTimestamps;
    if (!isWanted || this.#dividesInside) return DropReason.None;
    if (this.#work.reason && !this.recording.timing.pool.hasPair) return DropReason.NoQueries;
    return this.recording.takeSplit() ? DropReason.None : DropReason.TooManyPasses;
  }

  #startPart(): void {
    const { recording } = this;
    const startMs = tracingTime.nowMs();
    const part = recording.newWork(Kind.Dispatch);
    part.continues = this.#dispatches > 0;
    asTracer(() =>
      this.#dividesInside ? recording.divideInside(this.current, this.#work, part) : this.#split(part),
    );
    this.#work = part;
    this.#dispatches = 0;
    recording.splittingNs += (tracingTime.nowMs() - startMs) * 1e6;
  }

  #split(part: Work): void {
    const { recording, current: old } = this;
    this.state.debugGroups.forEach(() => old.popDebugGroup());
    old.end();
    const pass = recording.withQueries(part, (timestampWrites) =>
      recording.encoder.beginComputePass({
        label: this.#label(),
        ...(timestampWrites && { timestampWrites }),
      }),
    );
    this.current = pass;
    this.state.applyTo(pass);
  }

  /** Counts a further dispatch of the current part. The first then has no time of its own either. */
  #addUnsampled(groups: number[] | undefined, stack: number): void {
    const work = this.#work;
    if (!work.unsampled) {
      work.unsampled = [
        { name: this.#firstName, labels: work.innerLabels, groups: work.groups, stack: work.stack, count: 1 },
      ];
      work.innerLabels = this.#labels.ownLabels;
    }
    const dispatches = { name: this.#pipelineName, labels: this.#labelsWithLayer(), groups, stack, count: 1 };
    work.unsampled.push(dispatches);
    if (stack === 0 && work.windows === '') this.#repeatable = dispatches;
  }

  #addUntimed(windows: string, reason: DropReason): void {
    if (reason === DropReason.NoQueries) this.recording.addUntimed(reason);
    else this.#shareWork(windows, reason);
  }

  /** Adds a dispatch to the zone of those before it, which then is no longer that of one dispatch. */
  #shareWork(windows: string, reason: DropReason): void {
    const work = this.#work;
    addName(work, this.#pipelineName);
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
    if (text || !currentLayer.lateNames) return this.#layer.labels;
    const labels = [...around];
    currentLayer.lateNames.dispatches.push({
      kernel: this.#pipelineName?.text,
      label: (late) => labels.push({ name: source.definitions.name(late) }),
    });
    return labels;
  }
}

const passes = createSideTable<ComputePass>();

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
  const arePlain = typeof x === 'number' && typeof y === 'number' && typeof z === 'number';
  return arePlain ? [x >>> 0, y >>> 0, z >>> 0] : undefined;
}

const shapeOf = (groups: number[] | undefined): number =>
  groups ? groups[0] ^ (groups[1] << 11) ^ (groups[2] << 17) : 0;

const HANDLERS: Record<string, Handler<ComputePass>> = {
  setPipeline: forward((pass, [pipeline]) => pass.setPipeline(pipeline as Labelled)),
  setBindGroup: forward((pass, args) => pass.setBindGroup(args)),
  setImmediates: forward((pass, args) => pass.state.setImmediates(args)),
  pushDebugGroup: forward((pass, [text]) => pass.pushDebugGroup(String(text))),
  popDebugGroup: forward((pass) => pass.popDebugGroup()),
  insertDebugMarker: forward(),
  writeTimestamp: forward(),
  dispatchWorkgroupsIndirect: dispatch(() => undefined),
  end(pass, { original, self, args }) {
    const result = original.apply(pass.current, args);
    if (pass.isOpen) pass.afterEnd();
    // Dawn's objects live until a full garbage collection, and this one's state is needed only to reach a later part.
    if (pass.current === self) passes.set(self, undefined);
    return result;
  },
};

/** A program may make little but such calls, so one that is only counted takes a shorter way than intercept() has. */
function wrapDirectDispatch(original: Method): Method {
  const handle = dispatch(groupCounts);
  return function callee(...args) {
    tracingTime.calls++;
    const pass = ownCalls.active ? undefined : passes.get(this);
    if (!pass || pass.countsRepeat(args[0], args[1], args[2]))
      return original.apply(pass?.current ?? this, args);
    // As in intercept(), this must not be the last call.
    const result = handleCall(handle, pass, { original, self: this, args, callee });
    return result;
  };
}

const wrapClassOf = oncePerClass((prototype) => {
  // A method that is newer than this list may set state.
  const unknown = forward((pass) => pass.keepWhole());
  const methods = Object.entries(Object.getOwnPropertyDescriptors(prototype))
    .filter(
      ([name, { value }]) =>
        typeof value === 'function' && name !== 'constructor' && name !== 'dispatchWorkgroups',
    )
    .map(([name]) => [name, HANDLERS[name] ?? unknown] as const);
  intercept(prototype, inProgramCalls(passes), Object.fromEntries(methods));
  wrapMethod(prototype, 'dispatchWorkgroups', wrapDirectDispatch);
});

export function watchComputePass(recording: Recording, pass: Pass, begun: BegunPass): void {
  wrapClassOf(pass);
  passes.set(pass, new ComputePass(recording, pass, begun));
}
