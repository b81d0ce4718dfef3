// Reads the JavaScript stacks of a trace, and finds the program's own line in them.

import { memoize } from '../util/memoize';
import type { ProcessInfo, StackFrame } from './catalog';
import { isInPackage, toPath } from './stack-files';
import type { SourceLocation } from './types';

/** Frames beyond this depth are ignored, so that a stack costs a bounded time to read. */
const MAX_FRAMES = 200;

/** Frames of the runtime, and frames that have no file. */
const OF_THE_RUNTIME = /^(node:|bun:|internal\/|(native|<anonymous>)?$)/;
/** WebAssembly counts as one, because it has no lines, and a bundler copies a library's out of its package. */
const OF_A_LIBRARY = /(^|[\\/])node_modules[\\/]|\.wasm$/;

export interface Stack {
  /** Innermost first. */
  readonly frames: readonly SourceLocation[];
  /** The innermost frame of the program's own code. Stacks of one process with the same such frame share the object. */
  readonly caller: SourceLocation | undefined;
  /** All the frames of the program's own code, innermost first. */
  readonly ownLines: readonly SourceLocation[];
  /** The innermost frame of the program or of one of its libraries. Equal ones are one object. */
  readonly running: SourceLocation | undefined;
  /** The frames of the program's own code, and of each call into a library only the outermost. Innermost first. */
  readonly outline: readonly SourceLocation[];
}

/** Whether a frame in this file is neither the runtime's nor gpu-tracer's. */
export function isProgramOrLibrary(file: string): boolean {
  return !OF_THE_RUNTIME.test(file) && !isInPackage(file);
}

/** The stacks of one process. Each is read once. */
class ProcessStacks {
  readonly #locations = new Map<string, SourceLocation>();
  readonly #isProgramOrLibrary = memoize(isProgramOrLibrary);

  readonly #location = memoize(({ file, line, column, function: inFunction }: StackFrame) => {
    const location = {
      file: toPath(file),
      line,
      ...(column && { column }),
      ...(inFunction && { function: inFunction }),
    };
    const key = JSON.stringify(location);
    if (!this.#locations.has(key)) this.#locations.set(key, Object.freeze(location));
    return this.#locations.get(key)!;
  });

  readonly read = memoize((innermost: StackFrame): Stack => {
    const frames = [];
    let frame: StackFrame | undefined = innermost;
    for (; frame && frames.length < MAX_FRAMES; frame = frame.caller) frames.push(this.#location(frame));
    const own = frames.filter(({ file }) => this.#isProgramOrLibrary(file));
    const isLibrary = own.map(({ file }) => OF_A_LIBRARY.test(file));
    const ownLines = own.filter((_, i) => !isLibrary[i]);
    return {
      frames: Object.freeze(frames),
      caller: ownLines[0],
      ownLines,
      running: own[0],
      outline: own.filter((_, i) => !isLibrary[i] || !isLibrary[i + 1]),
    };
  });
}

const stacksByProcess = new WeakMap<ProcessInfo, ProcessStacks>();

/** The stack for a value of the `stack` column. */
export function stackOf(process: ProcessInfo, id: number): Stack | undefined {
  return stackFrom(process, id === 0 ? undefined : process.stacks.get(id));
}

export function stackFrom(process: ProcessInfo, innermost: StackFrame | undefined): Stack | undefined {
  if (!innermost) return undefined;
  let stacks = stacksByProcess.get(process);
  if (!stacks) stacksByProcess.set(process, (stacks = new ProcessStacks()));
  return stacks.read(innermost);
}

/** As in "app.mjs:12", or with the column of compiled code, "app.min.js:1:530". `file` is how to show its file. */
export function formatLocation(location: SourceLocation, file = location.file): string {
  return `${file}:${location.line}${location.column ? `:${location.column}` : ''}`;
}

/** The name of the package that a place lies in. */
export function libraryOf({ file }: SourceLocation): string | undefined {
  return /^(?:.*[\\/])?node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(file)?.[1].replace('\\', '/');
}
