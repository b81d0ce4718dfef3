// Turns the profiles of V8's sampling profiler into host spans: one for each run of equal samples.

import type { Profiler, Runtime } from 'node:inspector';
import { Activity } from '../../format/records';
import type { HostSpanRecorder } from '../../model/host-spans';
import { memoize } from '../../util/memoize';
import type { Place } from '../../util/source-maps/position';
import type { ProfiledRuntime } from './profiled-runtime';
import { ProfiledScripts } from './profiled-scripts';

/** A sample stands for the time up to halfway to its neighbours, but for no more than this on either side. */
const MAX_REACH_US = 5000;

const IDLE = { activity: Activity.Idle, name: 'idle' };
/** V8 gives these names to samples that are in no function. */
const STATES = new Map([
  ['(idle)', IDLE],
  ['(garbage collector)', { activity: Activity.GarbageCollection, name: 'garbage collection' }],
  ['(program)', { activity: Activity.Runtime, name: 'runtime' }],
]);
const SCRIPT = { activity: Activity.Script, name: 'JavaScript' };
const MAP_READING = { activity: Activity.Tracer, name: 'gpu-tracer reads source maps' };
const OWN_WORK = { activity: Activity.Tracer, name: 'gpu-tracer works' };

/** The line in which most of a function's own samples fell; 0 if that is not known. */
function hottestLine({ positionTicks = [] }: Profiler.ProfileNode): number {
  return positionTicks.reduce((most, each) => (each.ticks > most.ticks ? each : most), { line: 0, ticks: 0 })
    .line;
}

/**
 * Whose work a stack is.
 * - tracer: its innermost frame is the tracer's, or the program has none in it, as in the tracer's timers.
 * - passedOn: a wrapper has passed the program's call on to the runtime or to native code.
 * - own: all that the tracer calls from here is its own work, native code too.
 * - maps: the tracer reads source maps.
 */
type Origin = 'runtime' | 'program' | 'tracer' | 'passedOn' | 'own' | 'maps';

function originAfter(
  runtime: ProfiledRuntime,
  outer: Origin,
  frame: Runtime.CallFrame,
  hasProgram: boolean,
): Origin {
  if (outer === 'maps' || runtime.isReadingMaps?.(frame)) return 'maps';
  if (outer === 'tracer' && runtime.isOwnCall(frame)) return 'own';
  if (runtime.isTracers(frame)) return outer === 'own' || runtime.isOwnCall(frame) ? 'own' : 'tracer';
  if (frame.url !== '' && !frame.url.startsWith('node:')) return 'program';
  return outer === 'tracer' && hasProgram ? 'passedOn' : outer;
}

export type SampleRecorder = Pick<HostSpanRecorder, 'addHostSpan' | 'addStackFrame' | 'internLabel'>;

/** Takes the profiles of one thread, in order. */
export class ProfileWriter {
  /** The numbers of stack frames, by their caller's number and their function. */
  readonly #frames = new Map<string, number>();
  readonly #name = memoize((text: string) => this.recorder.internLabel(text));
  /** For each line that has had samples, the innermost function that had them. The key is the line and the URL. */
  readonly #owners = new Map<string, Runtime.CallFrame>();
  readonly #scripts: ProfiledScripts;
  #writtenUs = 0;

  constructor(
    private readonly recorder: SampleRecorder,
    private readonly runtime: ProfiledRuntime,
  ) {
    this.#scripts = new ProfiledScripts(runtime);
  }

  /** `offsetUs` is added to the profile's times to give those of the trace. */
  write(
    { nodes, samples = [], timeDeltas = [], startTime, endTime }: Profiler.Profile,
    offsetUs: number,
  ): void {
    this.#noteOwners(nodes);
    const describe = this.#describer(nodes);
    let sampleUs = startTime + offsetUs;
    // V8 may list a sample a little out of order.
    const timed = samples
      .map((node, i) => ({ node, us: (sampleUs += timeDeltas[i]) }))
      .sort((a, b) => a.us - b.us);
    let fromUs: number | undefined;
    timed.forEach(({ node, us }, i) => {
      const next = timed.at(i + 1);
      const startUs = i > 0 ? (timed[i - 1].us + us) / 2 : startTime + offsetUs;
      const endUs = next ? (us + next.us) / 2 : endTime + offsetUs;
      fromUs ??= Math.max(startUs, us - MAX_REACH_US, this.#writtenUs);
      const toUs = Math.min(endUs, us + MAX_REACH_US);
      if (next?.node === node && toUs === endUs) return;
      if (toUs > fromUs) {
        const { name, activity, stack, line } = describe(node);
        this.recorder.addHostSpan(
          this.#name(name),
          activity,
          1000 * fromUs,
          1000 * toUs,
          0,
          stack,
          line,
          false,
        );
        this.#writtenUs = toUs;
      }
      fromUs = undefined;
    });
  }

  /** The samples up to this time are of the tracer's own writing, and are left out. */
  skipUntil(ns: number): void {
    this.#writtenUs = Math.max(this.#writtenUs, ns / 1000);
  }

  #noteOwners(nodes: Profiler.ProfileNode[]): void {
    for (const { callFrame, positionTicks = [] } of nodes) {
      for (const { line } of positionTicks) {
        const key = `${line} ${callFrame.url}`;
        // The line in which a function begins may hold others too.
        const isInner = callFrame.lineNumber > (this.#owners.get(key)?.lineNumber ?? 0);
        if (isInner && callFrame.lineNumber + 1 < line) this.#owners.set(key, callFrame);
      }
    }
  }

  #describer(nodes: Profiler.ProfileNode[]): (id: number) => typeof SCRIPT & { stack: number; line: number } {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    const [scripts, { runtime }] = [this.#scripts, this];
    scripts.beginProfile(nodes.map(({ callFrame }) => callFrame));
    const callers = new Map(nodes.flatMap(({ id, children = [] }) => children.map((child) => [child, id])));
    // V8 records at most 255 frames, which bounds the recursion. The root is no frame.
    const frameOf = (id: number): Runtime.CallFrame => byId.get(id)!.callFrame;
    const stackOf: (id: number) => number = memoize((id: number) => {
      if (!callers.has(id)) return 0;
      const caller = stackOf(callers.get(id)!);
      return runtime.isTracers(frameOf(id)) ? caller : this.#frame(caller, scripts.find(frameOf(id)).place);
    });
    const hasProgram: (id: number) => boolean = memoize(
      (id: number) => callers.has(id) && (originOf(id) === 'program' || hasProgram(callers.get(id)!)),
    );
    const originOf: (id: number) => Origin = memoize((id: number) => {
      const caller = callers.get(id);
      return caller === undefined
        ? 'runtime'
        : originAfter(runtime, originOf(caller), frameOf(id), hasProgram(caller));
    });
    return memoize((id: number) => {
      const node = byId.get(id)!;
      const { callFrame } = node;
      const state = runtime.isAsleep?.(callFrame)
        ? IDLE
        : callFrame.url === '' && STATES.get(callFrame.functionName);
      if (state) return { ...state, stack: 0, line: 0 };
      if (originOf(id) === 'maps') return { ...MAP_READING, stack: 0, line: 0 };
      if (originOf(id) === 'tracer' || originOf(id) === 'own') return { ...OWN_WORK, stack: 0, line: 0 };
      // V8 may give the samples of an inlined function to its caller, but with the inlined function's lines.
      const line = hottestLine(node);
      const inner =
        line === callFrame.lineNumber + 1 ? undefined : this.#owners.get(`${line} ${callFrame.url}`);
      const isInlined = inner !== undefined && inner.lineNumber !== callFrame.lineNumber;
      const owner = isInlined ? inner : callFrame;
      const found = scripts.find(owner, line);
      const stack = this.#frame(stackOf(isInlined ? id : (callers.get(id) ?? id)), found.place);
      return { ...SCRIPT, stack, line: found.line };
    });
  }

  #frame(caller: number, { function: name, file, line, column }: Place): number {
    const key = `${caller} ${line} ${column} ${file} ${name}`;
    let id = this.#frames.get(key);
    if (id === undefined) {
      id = this.recorder.addStackFrame(caller, name, file, line, column);
      if (id !== 0) this.#frames.set(key, id);
    }
    return id;
  }
}
