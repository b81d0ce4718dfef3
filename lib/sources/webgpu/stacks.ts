import { type Callee, captureStack } from '../../util/capture-stack';
import { originalLocation, toPath } from '../../util/source-maps';
import type { MarkerNumbers } from './markers';

/** The innermost frames that are kept. A call of a TensorFlow.js model is about 40 frames deep. */
const MAX_DEPTH = 64;

const IN_A_PACKAGE = /[\\/]node_modules[\\/]/;

/** A frame of a stack, with the frames that it has been seen to call. They are keyed by file, and then by position. */
interface Frame {
  readonly id: number;
  readonly callees: Map<string, Map<number, Frame>>;
}

/** Numbers the program's stacks. Only a frame that is new costs a call into the addon and a look at a source map. */
export class StackTable {
  readonly #root: Frame = { id: 0, callees: new Map() };

  constructor(private readonly numbers: Pick<MarkerNumbers, 'addStackFrame'>) {}

  /** The number of the stack from which `callee` was called, with the async functions that await it; 0 if there is none. */
  capture(callee: Callee): number {
    const sites = captureStack(callee, MAX_DEPTH, (_, sites) => sites);
    if (!Array.isArray(sites)) return 0;
    let frame: Frame | undefined = this.#root;
    for (let i = sites.length - 1; i >= 0 && frame; i--)
      frame = this.#calleeOf(frame, sites[i] as NodeJS.CallSite);
    return frame?.id ?? 0;
  }

  /** Undefined if the trace has no room for more frames. */
  #calleeOf(caller: Frame, site: NodeJS.CallSite): Frame | undefined {
    const name = site.getFileName();
    // A built-in function such as forEach() has no place to show. Bun makes up a name for its file.
    if (!name || name === '[unknown]' || name === 'native') return caller;
    const [line, column] = [site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
    const position = line + column * 2 ** 24;
    const known = caller.callees.get(name)?.get(position);
    if (known) return known;

    const file = toPath(name);
    // A package's maps are large, and may lead out of node_modules, where its code would pass for the program's.
    const place = (!IN_A_PACKAGE.test(file) && originalLocation(file, line, column)) || {
      file,
      line,
      column,
    };
    const id = this.numbers.addStackFrame(
      caller.id,
      site.getFunctionName() ?? '',
      place.file,
      place.line,
      place.column,
    );
    if (id === 0) return undefined;
    const frame = { id, callees: new Map() };
    caller.callees.set(name, (caller.callees.get(name) ?? new Map<number, Frame>()).set(position, frame));
    return frame;
  }
}
