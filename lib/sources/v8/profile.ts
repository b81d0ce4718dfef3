// Turns the profiles of V8's sampling profiler into host spans: one for each run of equal samples.

import type { Profiler, Runtime } from 'node:inspector';
import { Activity } from '../../format/records';
import type { HostSpanRecorder } from '../../model/host-spans';
import { memoize } from '../../util/memoize';
import { originalLocation, toPath } from '../../util/source-maps';
import { isAtomicsWait } from './atomics-wait';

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

const IN_A_PACKAGE = /[\\/]node_modules[\\/]/;
/** A column past the end of any line that a person would read. */
const END_OF_LINE = 2 ** 16;

interface Place {
  file: string;
  line: number;
  column: number;
}

/** A package's maps are large, and may lead out of node_modules, where its code would pass for the program's. */
function sourceOf(url: string, line: number, column: number): Place {
  const file = toPath(url);
  const isMapped = url !== '' && !url.startsWith('node:') && !IN_A_PACKAGE.test(file);
  return (isMapped && originalLocation(file, line, column)) || { file, line, column };
}

function startOf({ url, lineNumber, columnNumber }: Runtime.CallFrame): Place {
  return sourceOf(url, Math.max(0, lineNumber + 1), Math.max(0, columnNumber + 1));
}

/** V8 names a native function by its address. Those of all addons share one, and so get each other's names. */
function nameOf({ functionName, url, lineNumber }: Runtime.CallFrame): string {
  return url === '' && lineNumber < 0 && !functionName.startsWith('RegExp: ')
    ? '(native code)'
    : functionName;
}

/** The line in which most of a function's own samples fell; 0 if that is not known. */
function hottestLine({ positionTicks = [] }: Profiler.ProfileNode): number {
  return positionTicks.reduce((most, each) => (each.ticks > most.ticks ? each : most), { line: 0, ticks: 0 })
    .line;
}

/** The same line after source maps, or 0 if it cannot be one of this function's. */
function lineIn(frame: Runtime.CallFrame, line: number): number {
  if (line <= Math.max(0, frame.lineNumber)) return 0;
  const place = sourceOf(frame.url, line, END_OF_LINE);
  return place.file === startOf(frame).file ? place.line : 0;
}

/** Takes the profiles of one thread, in order. */
export class ProfileWriter {
  /** The numbers of stack frames, by their caller's number and their function. */
  readonly #frames = new Map<string, number>();
  readonly #name = memoize((text: string) => this.recorder.internLabel(text));
  /** For each line that has had samples, the innermost function that had them. The key is the line and the URL. */
  readonly #owners = new Map<string, Runtime.CallFrame>();
  #writtenUs = 0;

  constructor(private readonly recorder: HostSpanRecorder) {}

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
    const callers = new Map(nodes.flatMap(({ id, children = [] }) => children.map((child) => [child, id])));
    // V8 records at most 255 frames, which bounds the recursion. The root is no frame.
    const stackOf: (id: number) => number = memoize((id: number) =>
      callers.has(id) ? this.#frame(stackOf(callers.get(id)!), byId.get(id)!.callFrame) : 0,
    );
    return memoize((id: number) => {
      const node = byId.get(id)!;
      const { callFrame } = node;
      const state = isAtomicsWait(callFrame)
        ? IDLE
        : callFrame.url === '' && STATES.get(callFrame.functionName);
      if (state) return { ...state, stack: 0, line: 0 };
      // V8 may give the samples of an inlined function to its caller, but with the inlined function's lines.
      const line = hottestLine(node);
      const owner = this.#owners.get(`${line} ${callFrame.url}`) ?? callFrame;
      const stack = owner.lineNumber === callFrame.lineNumber ? stackOf(id) : this.#frame(stackOf(id), owner);
      return { ...SCRIPT, stack, line: lineIn(owner, line) };
    });
  }

  #frame(caller: number, frame: Runtime.CallFrame): number {
    const key = `${caller} ${frame.lineNumber} ${frame.columnNumber} ${frame.url} ${frame.functionName}`;
    let id = this.#frames.get(key);
    if (id === undefined) {
      const { file, line, column } = startOf(frame);
      id = this.recorder.addStackFrame(caller, nameOf(frame), file, line, column);
      if (id !== 0) this.#frames.set(key, id);
    }
    return id;
  }
}
