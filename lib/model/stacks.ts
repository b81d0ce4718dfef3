// Reads the JavaScript stacks of a trace, and finds the program's own line in them.

import { fileURLToPath } from 'node:url';
import { memoize } from '../util/memoize';
import { packageFolder } from '../util/package-folder';
import type { ProcessInfo, StackFrame } from './catalog';
import type { SourceLocation } from './types';

/** Frames beyond this depth are ignored, so that a stack costs a bounded time to read. */
const MAX_FRAMES = 200;

/** Frames of the runtime, frames that have no file, and frames of installed packages. */
const NOT_THE_PROGRAM = /^(node:|bun:|internal\/|(native|<anonymous>)?$)|(^|[\\/])node_modules[\\/]/;

export interface Stack {
  /** Innermost first. */
  readonly frames: readonly SourceLocation[];
  /** The innermost frame of the program's own code. Stacks of one process with the same such frame share the object. */
  readonly caller: SourceLocation | undefined;
}

function toPath(file: string): string {
  try {
    return file.startsWith('file:') ? fileURLToPath(file) : file;
  } catch {
    // The URL is of another operating system.
    return file;
  }
}

/** Whether a file is gpu-tracer's own. A linked copy of the package is not in node_modules. */
function isInPackage(file: string): boolean {
  try {
    const folder = packageFolder();
    return file.startsWith(folder) && /^[\\/](dist|lib)[\\/]/.test(file.slice(folder.length));
  } catch {
    // A bundle that only reads traces has no installed package near it.
    return false;
  }
}

/** The stacks of one process. Each is read once. */
class ProcessStacks {
  readonly #locations = new Map<string, SourceLocation>();
  readonly #isProgram = memoize((file: string) => !NOT_THE_PROGRAM.test(file) && !isInPackage(file));

  readonly #location = memoize(({ file, line, function: inFunction }: StackFrame) => {
    const location = { file: toPath(file), line, ...(inFunction && { function: inFunction }) };
    const key = JSON.stringify(location);
    if (!this.#locations.has(key)) this.#locations.set(key, Object.freeze(location));
    return this.#locations.get(key)!;
  });

  readonly read = memoize((innermost: StackFrame): Stack => {
    const frames = [];
    let frame: StackFrame | undefined = innermost;
    for (; frame && frames.length < MAX_FRAMES; frame = frame.caller) frames.push(this.#location(frame));
    return { frames: Object.freeze(frames), caller: frames.find(({ file }) => this.#isProgram(file)) };
  });
}

const stacksByProcess = new WeakMap<ProcessInfo, ProcessStacks>();

/** The stack for a value of the `stack` column. */
export function stackOf(process: ProcessInfo, id: number): Stack | undefined {
  const innermost = id === 0 ? undefined : process.stacks.get(id);
  if (!innermost) return undefined;
  let stacks = stacksByProcess.get(process);
  if (!stacks) stacksByProcess.set(process, (stacks = new ProcessStacks()));
  return stacks.read(innermost);
}
