// Wraps the methods of WebGPU in which a program compiles, allocates, uploads or waits, and records each call as a
// host span. Every wrapper passes its call on unchanged.

import { Activity } from '../../format/records';
import { type HostSpanRecorder, STACK_INTERVAL_NS } from '../../model/host-spans';
import { memoize } from '../../util/memoize';
import { Random } from '../../util/random';
import { createSideTable } from '../../util/side-table';
import { type Method, wrapMethod } from '../../util/wrap-method';
import type { GpuBuffer } from './api';
import type { WebGpuClasses } from './intercept';
import { StackTable } from './stacks';
import { tracingTime } from './tracing-time';
import type { WindowTracker } from './window-tracker';

interface Call {
  readonly className: string;
  readonly name: string;
  readonly activity: Activity | ((args: unknown[]) => Activity);
  /** How many bytes a call that has not thrown moves or allocates. */
  readonly bytes?: (args: unknown[], self: object, result: unknown) => number;
  readonly isAsync?: boolean;
  readonly givesPipeline?: boolean;
  /** What a program writes into a buffer that is mapped at its creation is uploaded by the call that ends that mapping. */
  readonly firstMapping?: 'begins' | 'ends';
}

const MAP_MODE_WRITE = 2;

/** Only plain numbers are read, because converting anything else again could run the program's code. */
const numberOr = (value: unknown, usual: number): number =>
  typeof value === 'number' ? value : value === undefined ? usual : NaN;

const sizeOf = (buffer: unknown): number => (buffer as { size: number }).size;

function writtenToBuffer([, , source, offset, size]: unknown[]): number {
  const { byteLength, BYTES_PER_ELEMENT = 1 } = source as { byteLength: number; BYTES_PER_ELEMENT?: number };
  return BYTES_PER_ELEMENT * numberOr(size, byteLength / BYTES_PER_ELEMENT - numberOr(offset, 0));
}

/** The part of the data that the rows of the copy span, with their padding. */
function writtenToTexture([, source, layout, extent]: unknown[]): number {
  const { offset, bytesPerRow, rowsPerImage } = layout as Record<string, unknown>;
  const size = extent as Record<string, unknown>;
  const [height, depth] = Array.isArray(size)
    ? (size as unknown[]).slice(1)
    : [size.height, size.depthOrArrayLayers];
  const rows = numberOr(rowsPerImage, numberOr(height, 1)) * (numberOr(depth, 1) - 1) + numberOr(height, 1);
  return Math.min(
    (source as ArrayBuffer).byteLength - numberOr(offset, 0),
    numberOr(bytesPerRow, Infinity) * rows,
  );
}

const CALLS: readonly Call[] = [
  { className: 'GPUQueue', name: 'writeBuffer', activity: Activity.Upload, bytes: writtenToBuffer },
  { className: 'GPUQueue', name: 'writeTexture', activity: Activity.Upload, bytes: writtenToTexture },
  { className: 'GPUQueue', name: 'onSubmittedWorkDone', activity: Activity.Wait, isAsync: true },
  {
    className: 'GPUBuffer',
    name: 'mapAsync',
    activity: ([mode]) => (mode === MAP_MODE_WRITE ? Activity.Upload : Activity.Readback),
    bytes: ([, offset, size], buffer) => numberOr(size, sizeOf(buffer) - numberOr(offset, 0)),
    isAsync: true,
  },
  {
    className: 'GPUDevice',
    name: 'createBuffer',
    activity: Activity.Allocate,
    bytes: (_, __, buffer) => sizeOf(buffer),
    firstMapping: 'begins',
  },
  {
    className: 'GPUBuffer',
    name: 'unmap',
    activity: Activity.Upload,
    bytes: (_, buffer) => sizeOf(buffer),
    firstMapping: 'ends',
  },
  { className: 'GPUDevice', name: 'createTexture', activity: Activity.Allocate },
  { className: 'GPUDevice', name: 'createShaderModule', activity: Activity.Compile },
  ...['createComputePipeline', 'createRenderPipeline'].flatMap((name) => [
    { className: 'GPUDevice', name, activity: Activity.Compile, givesPipeline: true },
    {
      className: 'GPUDevice',
      name: `${name}Async`,
      activity: Activity.Compile,
      givesPipeline: true,
      isAsync: true,
    },
  ]),
];

/** The buffers that a recorder has seen mapped at their creation, and not yet unmapped. */
const firstMappingsOf = memoize((_: HostSpanRecorder) => createSideTable<true>());

/** Makes the wrapper of one method. */
class TimedMethod {
  #name = 0;
  /** How long its calls have taken since one got a stack. The first call gets one. */
  #stacklessNs = STACK_INTERVAL_NS;
  #meanNs = STACK_INTERVAL_NS;
  readonly #random = new Random();

  constructor(
    private readonly call: Call,
    private readonly recorder: HostSpanRecorder,
    private readonly stacks: StackTable,
    private readonly currentWindow: () => number,
  ) {}

  wrap(original: Method): Method {
    const { recorder } = this;
    const record = (this.call.isAsync ? this.#recordPromise : this.#recordCall).bind(this);
    const mapped = this.call.firstMapping === 'ends' ? firstMappingsOf(recorder) : undefined;
    return function wrapper(...args) {
      tracingTime.calls++;
      if (mapped && !mapped.get(this)) return original.apply(this, args);
      mapped?.set(this, undefined);
      const startNs = recorder.startHostSpan();
      const result = original.apply(this, args);
      if (startNs === 0) return result;
      const returnedMs = tracingTime.nowMs();
      const given = record(startNs, args, this, result, wrapper);
      tracingTime.addSince(returnedMs);
      return given;
    };
  }

  #recordCall(startNs: number, args: unknown[], self: object, result: unknown, callee: Method): unknown {
    const endNs = this.recorder.startHostSpan();
    if (this.call.firstMapping === 'begins' && (result as GpuBuffer | undefined)?.mapState === 'mapped')
      firstMappingsOf(this.recorder).set(result as object, true);
    this.#stacklessNs += Math.max(0, endNs - startNs);
    const stack = this.#stacklessNs >= STACK_INTERVAL_NS ? this.stacks.capture(callee) : 0;
    this.#stacklessNs %= STACK_INTERVAL_NS;
    this.#add(args, result, startNs, endNs, this.#bytes(args, self, result), stack, this.currentWindow());
    return result;
  }

  /** It returns a derived promise, because a handler on the original would hide a rejection that nobody handles. */
  #recordPromise(startNs: number, args: unknown[], self: object, result: unknown, callee: Method): unknown {
    // How long this call will take is not known yet, so chance decides.
    const stack =
      this.#random.fraction() < this.#meanNs / STACK_INTERVAL_NS ? this.stacks.capture(callee) : 0;
    const [bytes, window] = [this.#bytes(args, self, result), this.currentWindow()];
    // Whatever the program does before it yields is not waiting.
    void Promise.resolve().then(() => (startNs = this.recorder.startHostSpan() || startNs));
    return (result as Promise<unknown>).then((value) => {
      const settledMs = tracingTime.nowMs();
      const endNs = this.recorder.startHostSpan();
      if (endNs === 0) return value;
      this.#meanNs += (endNs - startNs - this.#meanNs) / 8;
      this.#add(args, value, startNs, endNs, bytes, stack, window);
      tracingTime.addSince(settledMs);
      return value;
    });
  }

  #bytes(args: unknown[], self: object, result: unknown): number {
    try {
      const bytes = this.call.bytes?.(args, self, result) ?? 0;
      return bytes > 0 && Number.isSafeInteger(bytes) ? bytes : 0;
    } catch {
      // A promise is rejected for bad arguments, where any other call would have thrown.
      return 0;
    }
  }

  #add(
    args: unknown[],
    result: unknown,
    startNs: number,
    endNs: number,
    bytes: number,
    stack: number,
    window: number,
  ): void {
    const { name, activity, isAsync = false, givesPipeline } = this.call;
    this.#name ||= this.recorder.internLabel(name);
    const doing = typeof activity === 'function' ? activity(args) : activity;
    const compiled = givesPipeline ? this.recorder.nameOfPipeline?.(result as object) : 0;
    this.recorder.addHostSpan(this.#name, doing, startNs, endNs, bytes, stack, 0, isAsync, window, compiled);
  }
}

/** `trackers` are those of the tracers that have a window open. */
export function wrapHostCalls(
  classes: WebGpuClasses,
  recorder: HostSpanRecorder,
  trackers: readonly WeakRef<WindowTracker>[],
): void {
  const currentWindow = (): number => trackers.at(-1)?.deref()?.innermostWindow() ?? 0;
  const stacks = new StackTable(recorder, false);
  for (const call of CALLS) {
    wrapMethod(classes[call.className]?.prototype, call.name, (original) =>
      new TimedMethod(call, recorder, stacks, currentWindow).wrap(original),
    );
  }
}
