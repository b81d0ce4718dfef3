// Wraps the methods of WebGPU in which a program compiles, allocates, uploads or waits, and records each call as a
// host span. Every wrapper passes its call on unchanged.

import { Activity } from '../../format/records';
import { type HostSpanRecorder, STACK_INTERVAL_NS } from '../../model/host-spans';
import { Random } from '../../util/random';
import { type Method, wrapMethod } from '../../util/wrap-method';
import { HOST_CALLS, type HostCall, type MadeCall } from './host-call-list';
import { after, EVERY_OBJECT, intercept, type WebGpuClasses } from './intercept';
import { tracingTime } from './tracing-time';
import { watchLayoutsOf } from './usage/descriptor-contents';
import { holdResources } from './usage/holders';
import { type Usage, usageOf } from './usage/usage';
import type { UseFields } from './usage/use-fields';
import type { WindowTracker } from './window-tracker';

const RESOLVED = Promise.resolve();

/** What is known of a call when it returns. */
interface Facts {
  readonly activity: Activity;
  readonly stack: number;
  readonly window: number;
  bytes: number;
  use: UseFields | undefined;
}

/** Makes the wrapper of one method. */
class TimedMethod {
  #name = 0;
  /** How long its calls have taken since one got a stack. The first call gets one. */
  #stacklessNs = STACK_INTERVAL_NS;
  #meanNs = STACK_INTERVAL_NS;
  readonly #random = new Random();

  constructor(
    private readonly method: Omit<HostCall, 'className'>,
    private readonly recorder: HostSpanRecorder,
    private readonly usage: Usage,
    private readonly currentWindow: () => number,
  ) {}

  wrap(original: Method): Method {
    const { recorder, usage } = this;
    const { skips, isAsync } = this.method;
    const record = (isAsync ? this.#recordPromise : this.#recordCall).bind(this);
    return function callee(...args) {
      tracingTime.calls++;
      if (skips?.(usage, this, args)) return original.apply(this, args);
      const startNs = recorder.startHostSpan();
      const result = original.apply(this, args);
      if (startNs === 0) return result;
      const returnedMs = tracingTime.nowMs();
      const given = record(startNs, { args, self: this, result, callee });
      tracingTime.addSince(returnedMs);
      return given;
    };
  }

  #recordCall(startNs: number, call: MadeCall): unknown {
    const endNs = this.recorder.startHostSpan();
    if (endNs - startNs < (this.method.leastNs ?? -Infinity)) return call.result;
    this.#stacklessNs += Math.max(0, endNs - startNs);
    const facts = this.#factsOf(call, this.#stacklessNs >= STACK_INTERVAL_NS);
    this.#stacklessNs %= STACK_INTERVAL_NS;
    this.#add(facts, this.method.pipeline?.(call) ?? call.result, startNs, endNs);
    return call.result;
  }

  /** It returns a derived promise, because a handler on the original would hide a rejection that nobody handles. */
  #recordPromise(startNs: number, call: MadeCall): unknown {
    // How long this call will take is not known yet, so chance decides.
    const facts = this.#factsOf(call, this.#random.fraction() < this.#meanNs / STACK_INTERVAL_NS);
    const { waits } = this.usage;
    const { submits } = waits;
    // Whatever the program does before it yields is not waiting.
    void RESOLVED.then(() => (startNs = this.recorder.startHostSpan() || startNs));
    return (call.result as Promise<unknown>).then((value) => {
      const settledMs = tracingTime.nowMs();
      const endNs = this.recorder.startHostSpan();
      if (endNs === 0) return value;
      this.#meanNs += (endNs - startNs - this.#meanNs) / 8;
      if (facts.use && (facts.activity === Activity.Wait || facts.activity === Activity.Readback)) {
        facts.use.isOvertaken = waits.submits > submits;
        waits.noteSettled(settledMs);
      }
      this.#add(facts, value, startNs, endNs);
      tracingTime.addSince(settledMs);
      return value;
    });
  }

  #factsOf(call: MadeCall, getsStack: boolean): Facts {
    const { method, usage } = this;
    const activity = typeof method.activity === 'function' ? method.activity(call.args) : method.activity;
    const stack = getsStack && activity !== Activity.Other ? usage.stacks.capture(call.callee) : 0;
    const facts: Facts = { activity, stack, window: this.currentWindow(), bytes: 0, use: undefined };
    try {
      const bytes = method.bytes?.(call, usage) ?? 0;
      if (bytes > 0 && Number.isSafeInteger(bytes)) facts.bytes = bytes;
      facts.use = method.use(usage, call, facts.bytes);
    } catch {
      // WebGPU answers some bad arguments with a rejection or an error event, and does not throw.
    }
    return facts;
  }

  #add(
    { activity, stack, window, bytes, use }: Facts,
    result: unknown,
    startNs: number,
    endNs: number,
  ): void {
    const { recorder } = this;
    const { name, isAsync = false, givesPipeline, pipeline } = this.method;
    this.#name ||= recorder.internLabel(name);
    if (givesPipeline && result) watchLayoutsOf(result);
    const compiled = givesPipeline || pipeline ? recorder.nameOfPipeline?.(result as object) : 0;
    const encoded = use?.encode();
    recorder.addHostSpan(
      this.#name,
      activity,
      startNs,
      endNs,
      bytes,
      stack,
      0,
      isAsync,
      window,
      compiled,
      encoded,
    );
  }
}

/** `trackers` are those of the tracers that have a window open. */
export function timeHostCall(
  prototype: object | undefined,
  method: Omit<HostCall, 'className'>,
  recorder: HostSpanRecorder,
  trackers: readonly WeakRef<WindowTracker>[],
): void {
  const currentWindow = (): number => trackers.at(-1)?.deref()?.innermostWindow() ?? 0;
  wrapMethod(prototype, method.name, (original) =>
    new TimedMethod(method, recorder, usageOf(recorder), currentWindow).wrap(original),
  );
}

export function wrapHostCalls(
  classes: WebGpuClasses,
  recorder: HostSpanRecorder,
  trackers: readonly WeakRef<WindowTracker>[],
): void {
  const usage = usageOf(recorder);
  for (const method of HOST_CALLS)
    timeHostCall(classes[method.className]?.prototype, method, recorder, trackers);
  holdResources(classes);
  intercept(classes.GPUDevice?.prototype, EVERY_OBJECT, {
    destroy: after((_, __, ___, device) => usage.destroyDevice(device)),
  });
}
