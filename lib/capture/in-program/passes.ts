// Follows a program's compute passes. Nothing can be copied inside a pass, so for a capture it is ended, and a new one is
// begun with the same state. The program keeps the first pass, whose calls go to the latest.

import type { Pass } from '../../sources/webgpu/api';
import { type Handler, intercept } from '../../sources/webgpu/intercept';
import { PassState } from '../../sources/webgpu/pass-state';
import { asTracer, inProgramCalls } from '../../sources/webgpu/queries/own-calls';
import { createSideTable } from '../../util/side-table';
import type { Method } from '../../util/wrap-method';

/** `run` makes the dispatch. It must be called once. */
export type OnDispatch = (pass: WatchedPass, args: unknown[], run: () => void) => void;

export class WatchedPass {
  readonly state = new PassState();
  /** It is false once the pass has ended, or has state that cannot be set again. */
  canPause = true;

  /** `begin` gives a further pass. */
  constructor(
    readonly encoder: GPUCommandEncoder,
    public current: Pass,
    private readonly begin: () => Pass,
    readonly onDispatch: OnDispatch,
  ) {}

  /** Calls `action` while no pass is open. */
  pause(action: () => void): void {
    asTracer(() => {
      const { end, popDebugGroup } = unwrapped.get(Object.getPrototypeOf(this.current) as object)!;
      this.state.debugGroups.forEach(() => popDebugGroup.call(this.current));
      end.call(this.current);
      try {
        action();
      } finally {
        this.state.applyTo((this.current = this.begin()));
      }
    });
  }
}

const passes = createSideTable<WatchedPass>();
/** By prototype. A tracer of the program's own wraps these later, and must not take our calls for the program's. */
const unwrapped = new Map<object, Pick<Pass, 'end' | 'popDebugGroup'>>();

function forward(note?: (pass: WatchedPass, args: unknown[]) => unknown): Handler<WatchedPass> {
  return (pass, { original, args }) => {
    const result = original.apply(pass.current, args);
    note?.(pass, args);
    return result;
  };
}

const dispatch: Handler<WatchedPass> = (pass, { original, args }) =>
  pass.onDispatch(pass, args, () => original.apply(pass.current, args));

const HANDLERS = {
  setPipeline: forward(({ state }, [pipeline]) => (state.pipeline = pipeline as object)),
  setBindGroup: forward((pass, args) => (pass.canPause &&= pass.state.setBindGroup(args))),
  setImmediates: forward(({ state }, args) => state.setImmediates(args)),
  pushDebugGroup: forward(({ state }, [text]) => state.debugGroups.push(String(text))),
  popDebugGroup: forward(({ state }) => state.debugGroups.pop()),
  insertDebugMarker: forward(),
  writeTimestamp: forward(),
  dispatchWorkgroups: dispatch,
  dispatchWorkgroupsIndirect: dispatch,
  end: forward((pass) => (pass.canPause = false)),
};

/** Begins a pass as the program asked, and follows it. `begin` is WebGPU's own method. */
export function beginWatchedPass(
  encoder: GPUCommandEncoder,
  begin: Method,
  args: unknown[],
  onDispatch: OnDispatch,
): Pass {
  const pass = begin.apply(encoder, args) as Pass;
  const prototype = Object.getPrototypeOf(pass) as Pass;
  if (!unwrapped.has(prototype)) {
    unwrapped.set(prototype, { end: prototype.end, popDebugGroup: prototype.popDebugGroup });
    intercept(prototype, inProgramCalls(passes), HANDLERS);
  }
  const { label, timestampWrites } = (args[0] ?? {}) as GPUComputePassDescriptor;
  const { querySet, endOfPassWriteIndex } = timestampWrites ?? {};
  // The last part's timestamp stays, so that the program's own query still spans all of its pass.
  const further = {
    ...(label && { label }),
    ...(endOfPassWriteIndex !== undefined && { timestampWrites: { querySet, endOfPassWriteIndex } }),
  };
  passes.set(pass, new WatchedPass(encoder, pass, () => begin.call(encoder, further) as Pass, onDispatch));
  return pass;
}
