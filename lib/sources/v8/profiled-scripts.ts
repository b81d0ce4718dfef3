// The places of a profile's functions in their sources.

import type { Runtime } from 'node:inspector';
import type { Code } from '../../util/source-maps/code';
import { type Place, splitColumn } from '../../util/source-maps/position';
import type { Script } from '../../util/source-maps/script';
import type { ProfiledRuntime } from './profiled-runtime';

type Frame = Runtime.CallFrame;

/** V8 says that a function begins at its parameters. Those of a class that have none begin at a word or a brace. */
const FUNCTION_START = /^(\(|\{|(async|class|static)\b|[\p{ID_Continue}$]+\s*=>)/u;

/** Bounds the memory for a program that never stops making functions. */
const MAX_KNOWN = 100_000;

/**
 * V8 names a native function by its address. Those of all addons share one, and so get each other's names. It names a
 * regular expression by its text, which may have been made from a path or a secret.
 */
function nameOf({ functionName, url, lineNumber }: Frame): string {
  if (functionName.startsWith('RegExp: ')) return '(regular expression)';
  return url === '' && lineNumber < 0 ? '(native code)' : functionName;
}

/** Whether the text has a function wherever one of these begins. The top level says nothing about that. */
export function beginIn(code: Code, frames: Frame[]): boolean | undefined {
  // V8 makes up functions such as <instance_members_initializer>.
  const written = frames.filter(
    ({ lineNumber, columnNumber, functionName }) => (lineNumber || columnNumber) && functionName[0] !== '<',
  );
  if (written.length === 0) return undefined;
  return written.every(({ lineNumber, columnNumber }) =>
    FUNCTION_START.test(code.line(lineNumber + 1).slice(columnNumber, columnNumber + 80)),
  );
}

/** A sampled function, and the line of its source in which most of the samples fell; 0 if that is not known. */
export interface SampledPlace {
  place: Place;
  line: number;
}

/** V8 gives no column for a sample, so its line in the source is not known if the code is all on one line. */
function placeIn(script: Script, frame: Frame, runningLine: number): SampledPlace {
  const [line, column] = [Math.max(0, frame.lineNumber + 1), Math.max(0, frame.columnNumber + 1)];
  const place = script.functionAt(line, column, nameOf(frame), runningLine);
  if (runningLine < Math.max(1, line)) return { place, line: 0 };
  const source = script.sourceOfLine(runningLine, runningLine === line ? Math.max(1, column) : 1);
  const isWithin = source?.file === splitColumn(place.file).file && source.line >= place.line;
  return { place, line: isWithin ? source.line : 0 };
}

/** Remembers the places that it has found, because each profile lists its functions anew. */
export class ProfiledScripts {
  readonly #known = new Map<string, SampledPlace>();
  #frames: Frame[] = [];

  constructor(private readonly runtime: ProfiledRuntime) {}

  /** Takes all the frames of the profile that is asked about next. */
  beginProfile(frames: Frame[]): void {
    this.#frames = frames;
    if (this.#known.size > MAX_KNOWN) this.#known.clear();
  }

  /** `runningLine` is the line of the script in which most of the function's own samples fell, if any did. */
  find(frame: Frame, runningLine = 0): SampledPlace {
    const { scriptId, lineNumber, columnNumber, functionName } = frame;
    const key = `${scriptId} ${lineNumber} ${columnNumber} ${runningLine} ${functionName}`;
    let found = this.#known.get(key);
    if (!found) {
      const ofScript = (): Frame[] => this.#frames.filter((each) => each.scriptId === scriptId);
      const script = this.runtime.scriptOf(frame, (code) => beginIn(code, ofScript()));
      this.#known.set(key, (found = placeIn(script, frame, runningLine)));
    }
    return found;
  }
}
