// What the writers and the readers of host spans agree on.

import { Action, Activity } from '../format/records';
import type { HostSpan, Mark, ThreadInfo } from './catalog';

/**
 * Taking a stack is slow, so only some calls get one: about one for each time that the calls of a method have taken
 * this long in all.
 */
export const STACK_INTERVAL_NS = 5e6;

/** Records the host spans of the calling JavaScript thread. Times are nanoseconds on the trace's clock. */
export interface HostSpanRecorder {
  /** Returns the time, or 0 if nobody wants spans. */
  startHostSpan(): number;
  /**
   * An `endNs` of 0 stands for now. `bytes`, `stack`, `line`, `window` and `compiled` are 0 if there are none. `use` is
   * further attributes, encoded.
   */
  addHostSpan(
    name: number,
    activity: Activity,
    startNs: number,
    endNs: number,
    bytes: number,
    stack: number,
    line: number,
    isAsync: boolean,
    window?: number,
    compiled?: number,
    use?: Uint8Array,
  ): void;
  /** Gives the name for `compiled`. The layer has no such method, because it records the driver's compiling itself. */
  nameOfPipeline?(pipeline: object): number;
  nameThisThread(name: string): void;
  /** Adds to the host time that tracing is said to have cost. */
  addTracingTime(ns: number): void;
  internLabel(text: string): number;
  addStackFrame(caller: number, inFunction: string, file: string, line: number, column: number): number;
}

/** Whether the span is a run of a profiler's samples, and not a call that was timed. */
export function isSampled({ activity }: HostSpan): boolean {
  return activity >= Activity.Script && activity <= Activity.Runtime;
}

/** For a span that names what it compiled: false if it only waited for another call's compiling. */
export const startsCompiling = ({ use }: HostSpan): boolean => use?.action !== Action.Ask;

/** Whether it is a call of the program's own that holds its thread until the GPU or its driver has answered. */
export function blocksScript({ activity, isAsync, use }: HostSpan): boolean {
  return use !== undefined && !isAsync && (activity === Activity.Wait || activity === Activity.Readback);
}

/**
 * Whether times that count from the start of a trace may count from this mark. Host spans, CPU times, allocations and
 * GPU metrics come long before the first GPU work, and no timeline shows unseen work, so these do not move the start.
 */
export function startsTrace(mark: Mark): boolean {
  return mark.type === 'counter'
    ? mark.counter.budget === undefined
    : mark.type !== 'hostSpan' &&
        mark.type !== 'cpuTime' &&
        mark.type !== 'unseen' &&
        mark.type !== 'gpuMetrics';
}

export function threadLabel({ id, name }: ThreadInfo): string {
  return id === 0 ? name : name ? `${name} (thread ${id})` : `thread ${id}`;
}
