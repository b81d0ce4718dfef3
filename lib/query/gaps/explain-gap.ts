// Divides one idle gap among its causes. docs/guides/why-slow.md gives these rules in words.

import { Activity } from '../../format/records';
import type { CpuTime, HostSpan } from '../../model/catalog';
import { blocksScript, isSampled } from '../../model/host-spans';
import { stackFrom } from '../../model/stacks';
import type { Cause, Claim } from './causes';
import { claimsOfCpuTime } from './cpu-claims';
import { claimTracing } from './tracing-claims';

/** Work starts within this time of its submit, unless something on the GPU's side holds it back. */
const MAX_LAUNCH_NS = 1e6;
/** A wait ends within this time of the GPU's finishing. If not, its thread was held up by something else. */
export const MAX_WAKE_NS = 5e6;
/** A promise that settles within this time left its thread no time for other work that samples could show. */
export const MAX_PROMPT_NS = 1e6;
/** If a gap holds a wait and no more than this of other work, all of it is the round trip to the GPU and back. */
const MAX_ROUND_TRIP_WORK_NS = 250e3;

const CAUSE_OF_CALL: Partial<Record<Activity, Cause>> = {
  [Activity.Compile]: 'compile',
  [Activity.Wait]: 'readback',
  [Activity.Readback]: 'readback',
  [Activity.Upload]: 'upload',
  [Activity.Allocate]: 'allocation',
  [Activity.Submit]: 'submit',
  [Activity.Display]: 'display',
  [Activity.Tracer]: 'tracer',
  [Activity.Record]: 'recording',
};

const HOLD_UP_NO_OTHER_THREAD = [Activity.Tracer, Activity.Submit, Activity.Record];

/** Node's modules whose functions block the thread on I/O. */
const BLOCKING_MODULE = /^node:(fs|internal\/fs\/.*|child_process|internal\/child_process)$/;

/** A time in which none of a process's queues had work running. */
export interface IdleTime {
  readonly startNs: number;
  readonly endNs: number;
  /** When the work that ended it was submitted, and the span of that call if the trace has one. */
  readonly submitNs: number;
  readonly submit: HostSpan | undefined;
}

/** Whether a sample shows code of the program or its libraries, as opposed to the runtime's alone. */
export function runsProgram(span: HostSpan): boolean {
  return span.activity === Activity.Script && stackFrom(span.process, span.stack)?.running !== undefined;
}

/** Such a sample explains its time ahead of any promise that was pending meanwhile. */
function keepsThreadBusy(sample: HostSpan): boolean {
  return runsProgram(sample) || sample.activity === Activity.GarbageCollection;
}

export function isWait(span: HostSpan): boolean {
  return CAUSE_OF_CALL[span.activity] === 'readback';
}

/** A promise to map a buffer for writing waits for the GPU too. */
function endsWithGpu(span: HostSpan): boolean {
  return isWait(span) || (span.isAsync && span.activity === Activity.Upload);
}

export type Stretch = Pick<HostSpan, 'timeNs' | 'endNs'>;

export const byStart = (a: Stretch, b: Stretch): number => a.timeNs - b.timeNs || b.endNs - a.endNs;

function causeOfSample({ activity, process, stack }: HostSpan): Cause {
  if (activity === Activity.GarbageCollection) return 'gc';
  if (activity === Activity.Idle) return 'sleep';
  if (activity === Activity.Runtime) return 'unknown';
  const file = stackFrom(process, stack)?.frames.find((frame) => frame.file !== '')?.file;
  return BLOCKING_MODULE.test(file ?? '') ? 'sleep' : 'javascript';
}

/** The parts of a gap that no span has explained yet. */
class Unexplained {
  readonly claims: Claim[] = [];
  /** The start and the end of each part, in order. */
  #parts: number[];

  constructor(startNs: number, endNs: number) {
    this.#parts = [startNs, endNs];
  }

  get ns(): number {
    return this.#parts.reduce((sum, timeNs, i) => sum + (i % 2 ? timeNs : -timeNs), 0);
  }

  /** Each span that is `wanted` explains what it overlaps. They must be sorted by their start. */
  explain(spans: readonly HostSpan[], wanted: (span: HostSpan) => boolean): void {
    this.take(spans, wanted, (span, ns) => {
      const cause = isSampled(span) ? causeOfSample(span) : CAUSE_OF_CALL[span.activity]!;
      this.claims.push({ cause, ns, span, why: cause === 'unknown' ? 'runtime' : undefined });
    });
  }

  /** Takes away what each of these overlaps, if it is `wanted`. It is for `onTaken` to claim that time. */
  take<Span extends Stretch>(
    spans: readonly Span[],
    wanted: (span: Span) => boolean,
    onTaken: (span: Span, ns: number) => void,
  ): void {
    const parts = this.#parts;
    const left: number[] = [];
    let at = 0;
    for (const span of spans) {
      if (at === parts.length) break;
      if (!wanted(span)) continue;
      let ns = 0;
      while (at < parts.length && parts[at] < span.endNs) {
        const [fromNs, toNs] = [Math.max(parts[at], span.timeNs), Math.min(parts[at + 1], span.endNs)];
        if (parts[at] < fromNs) left.push(parts[at], Math.min(fromNs, parts[at + 1]));
        ns += Math.max(0, toNs - fromNs);
        if (toNs === parts[at + 1]) at += 2;
        else parts[at] = toNs;
      }
      if (ns > 0) onTaken(span, ns);
    }
    this.#parts = left.concat(parts.slice(at));
  }
}

/** A library polls a fence for the sake of a promise. The promise is what the program knows. */
function creditPromise(claims: Claim[], promise: HostSpan | undefined): Claim[] {
  return promise
    ? claims.map((claim) => (claim.cause === 'readback' ? { ...claim, span: promise } : claim))
    : claims;
}

/** Gives the rest of a short gap to the wait in it: the GPU would not have run dry without that wait. */
function asRoundTrip(claims: Claim[]): Claim[] {
  const wait = claims.findLast(({ cause }) => cause === 'readback')?.span;
  const isRest = ({ span, cause }: Claim): boolean =>
    cause !== 'tracer' && (!span || isSampled(span) || cause === 'submit' || cause === 'recording');
  if (
    !wait ||
    claims.reduce((sum, claim) => sum + (isRest(claim) ? claim.ns : 0), 0) > MAX_ROUND_TRIP_WORK_NS
  )
    return claims;
  return claims.map((claim) => (isRest(claim) ? { cause: 'readback', ns: claim.ns, span: wait } : claim));
}

/** Whether the thread went on as soon as the last of these calls of other threads had ended. */
function followedAtOnce(calls: HostSpan[], promises: HostSpan[], submitNs: number): boolean {
  const lastNs = calls.reduce((last, { endNs }) => Math.max(last, endNs), -Infinity);
  const follows = (timeNs: number): boolean => timeNs >= lastNs && timeNs - lastNs <= MAX_WAKE_NS;
  return follows(submitNs) || promises.some(({ endNs }) => follows(endNs));
}

/**
 * For how long a thread really waited for each of its promises, between two times. A promise does not count while the
 * thread is busy, nor after the GPU has finished if something else held it up. `spans` are all those of the thread, and
 * `gpuDoneNs` gives the end of the work that had been submitted by some time.
 */
export function explainPromises(
  startNs: number,
  endNs: number,
  spans: HostSpan[],
  gpuDoneNs: (timeNs: number) => number,
): Claim[] {
  const time = new Unexplained(startNs, endNs);
  time.explain(spans.sort(byStart), (span) =>
    isSampled(span) ? keepsThreadBusy(span) : !span.isAsync && !isWait(span),
  );
  const untilNeeded = (promise: HostSpan): HostSpan => {
    const doneNs = Math.max(promise.timeNs, gpuDoneNs(promise.timeNs));
    return endsWithGpu(promise) && promise.endNs - doneNs > MAX_WAKE_NS
      ? { ...promise, endNs: doneNs }
      : promise;
  };
  time.explain(spans.filter(({ isAsync }) => isAsync).map(untilNeeded), () => true);
  return time.claims.filter(({ span }) => span!.isAsync);
}

/**
 * `spans` and `cpuTimes` are those of all threads that overlap the gap, sorted by their start. `tracingNs` is what
 * tracing took on the host before the submit that ended it.
 */
export function explainGap(
  { startNs, endNs, submitNs, submit }: IdleTime,
  spans: readonly HostSpan[],
  cpuTimes: readonly CpuTime[],
  tracingNs = 0,
): Claim[] {
  const submittedNs = submit?.endNs ?? submitNs;
  const launchedNs = Math.min(endNs, Math.max(startNs, submittedNs) + MAX_LAUNCH_NS);
  const heldBack: Claim[] = [];
  if (endNs > launchedNs) {
    const ns = endNs - launchedNs;
    const waitsForDisplay = submit?.attributes.get('waitsForDisplay') === 1;
    heldBack.push(waitsForDisplay ? { cause: 'display', ns } : { cause: 'unknown', ns, why: 'submitted' });
  }
  // The host was in time, so this is how long the GPU takes to go from one submission to the next.
  if (submittedNs < startNs) return [{ cause: 'gpu', ns: launchedNs - startNs }, ...heldBack];

  const isOwn = (span: HostSpan | CpuTime): boolean => span.thread === submit?.thread;
  const overlapNs = (span: HostSpan): number => span.endNs - Math.max(startNs, span.timeNs);
  const isPrompt = (span: HostSpan): boolean => endsWithGpu(span) && overlapNs(span) <= MAX_PROMPT_NS;

  const samples = spans.filter((span) => isSampled(span) && isOwn(span));
  const calls = spans.filter((span) => {
    if (!CAUSE_OF_CALL[span.activity]) return false;
    if (endsWithGpu(span) && !blocksScript(span) && overlapNs(span) > MAX_WAKE_NS) return false;
    if (isOwn(span) && !span.isAsync) return true;
    // A promise, or another thread's call, held the work back only if it was over before the submit.
    return span.endNs <= submitNs && !HOLD_UP_NO_OTHER_THREAD.includes(span.activity);
  });

  const gap = new Unexplained(startNs, launchedNs);
  const isRecording = (span: HostSpan): boolean => span.activity === Activity.Record;
  gap.explain(calls, (span) => isOwn(span) && !isRecording(span) && (!span.isAsync || isPrompt(span)));
  gap.explain(calls, isRecording);
  gap.explain(samples, keepsThreadBusy);
  // Without samples, the thread may have been busy with the program's own code all along, unless it went on at once.
  const wasWaiting =
    samples.length > 0 ||
    followedAtOnce(
      calls.filter((span) => !isOwn(span) && !span.isAsync),
      calls.filter((span) => span.isAsync && span.activity === Activity.Compile),
      submitNs,
    );
  gap.explain(calls, (span) =>
    span.isAsync && endsWithGpu(span) ? samples.length > 0 || isPrompt(span) : wasWaiting,
  );
  gap.explain(samples, () => true);
  if (submit) {
    const claimAs = (claim: Omit<Claim, 'ns'>) => (_: Stretch, ns: number) =>
      gap.claims.push({ ...claim, ns });
    // Nothing that the thread does after its submit holds the work up.
    gap.take([{ timeNs: submittedNs, endNs: launchedNs }], () => true, claimAs({ cause: 'submit' }));
    // Node polls while a pipeline is pending, so its thread is on the CPU even if it has nothing to do.
    gap.take(
      spans,
      (span) => isOwn(span) && span.isAsync && span.activity === Activity.Compile,
      claimAs({ cause: 'unknown', why: 'unsampled' }),
    );
    gap.take(
      cpuTimes,
      (time) => isOwn(time) && !time.sampled,
      (time, ns) => gap.claims.push(...claimsOfCpuTime(time, ns)),
    );
  }
  if (gap.ns > 0) gap.claims.push({ cause: 'unknown', ns: gap.ns, why: 'unsampled' });

  const promise = spans.find((span) => isOwn(span) && span.isAsync && isWait(span) && span.timeNs < submitNs);
  return [...creditPromise(asRoundTrip(claimTracing(gap.claims, tracingNs)), promise), ...heldBack];
}
