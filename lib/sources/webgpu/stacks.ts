import type { HostSpanRecorder } from '../../model/host-spans';
import { isInPackage } from '../../model/stack-files';
import { type Callee, captureStack, scriptOf } from '../../util/capture-stack';
import { memoize } from '../../util/memoize';
// This is not loaded on first use, because the wrappers outlive a test file of jest's, whose require() then fails.
import { placeOfCall } from '../../util/source-maps/places';

/** The innermost frames that are kept. A call of a TensorFlow.js model is about 40 frames deep. */
const MAX_DEPTH = 64;

const isTracers = memoize(isInPackage);

/** A frame of a stack, with the frames that it has been seen to call. They are keyed by file, and then by position. */
interface Frame {
  readonly id: number;
  readonly callees: Map<string, Map<number, Frame>>;
}

/** Numbers the program's stacks. Only a frame that is new costs a call into the addon and a look at a source map. */
export class StackTable {
  readonly #root: Frame = { id: 0, callees: new Map() };

  /** `inPackages`: also read the source maps of packages, which are large. */
  constructor(
    private readonly numbers: Pick<HostSpanRecorder, 'addStackFrame'>,
    private readonly inPackages = true,
  ) {}

  /** The number of the stack from which `callee` was called, with the async functions that await it; 0 if there is none. */
  capture(callee: Callee): number {
    const sites = captureStack(callee, MAX_DEPTH);
    let frame: Frame | undefined = this.#root;
    let isInTracer = false;
    for (let i = sites.length - 1; i >= 0 && frame; i--) {
      // The tracer's frames are left out, and those of the runtime through which it calls the program.
      const script = scriptOf(sites[i]);
      if (script && !script.startsWith('node:')) isInTracer = isTracers(script);
      if (!isInTracer) frame = this.#calleeOf(frame, sites[i]);
    }
    return frame?.id ?? 0;
  }

  /** Undefined if the trace has no room for more frames. */
  #calleeOf(caller: Frame, site: NodeJS.CallSite): Frame | undefined {
    const name = scriptOf(site);
    if (!name) return caller;
    const position = (site.getLineNumber() ?? 0) + (site.getColumnNumber() ?? 0) * 2 ** 24;
    const known = caller.callees.get(name)?.get(position);
    if (known) return known;

    const place = placeOfCall(site, name, this.inPackages);
    const id = this.numbers.addStackFrame(caller.id, place.function, place.file, place.line, place.column);
    if (id === 0) return undefined;
    const frame = { id, callees: new Map() };
    caller.callees.set(name, (caller.callees.get(name) ?? new Map<number, Frame>()).set(position, frame));
    return frame;
  }
}
