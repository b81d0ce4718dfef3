// vitest, jest and ts-node compile in memory and keep their maps to themselves, but apply them in
// Error.prepareStackTrace. This makes a Mapping of that function, by giving it stacks of one frame to format.

import { runInThisContext } from 'node:vm';
import { toPath } from './files';
import type { Mapping } from './mapping';
import { END_OF_LINE, type Position } from './position';

/** A script's first lines may have no source. */
const PROBED_LINES = 20;

const NAMED_FRAME = /\n\s*at .*? \((.+):(\d+):(\d+)\)$/;
const BARE_FRAME = /\n\s*at (.+):(\d+):(\d+)$/;

/** A CallSite. source-map-support copies the methods of a site's prototype, so they must be on one. */
function siteAt({ file, line, column }: Position): NodeJS.CallSite {
  const answers = {
    getFileName: file,
    getScriptNameOrSourceURL: file,
    getLineNumber: line,
    getColumnNumber: column,
    getEnclosingLineNumber: line,
    getEnclosingColumnNumber: column,
    toString: `${file}:${line}:${column}`,
    isToplevel: true,
  };
  const absent = [
    ...['This', 'TypeName', 'Function', 'FunctionName', 'MethodName', 'EvalOrigin'].map((x) => `get${x}`),
    ...['Eval', 'Native', 'Constructor', 'Async', 'PromiseAll'].map((x) => `is${x}`),
  ];
  const methods = [...Object.entries(answers), ...absent.map((name) => [name, null] as const)];
  return Object.create(
    Object.fromEntries(methods.map(([name, answer]) => [name, () => answer])),
  ) as NodeJS.CallSite;
}

/** Undefined unless the program's formatter maps this script. `line` is one that is known to run. */
export function mappingOfFormatter(script: string, line: number): Mapping | undefined {
  // In a sandbox such as jest's, Node falls back to the formatter of the main context.
  const format = Error.prepareStackTrace ?? (runInThisContext('Error') as typeof Error).prepareStackTrace;
  if (typeof format !== 'function') return undefined;

  const ask = (line: number, column: number): Position | undefined => {
    try {
      const stack: unknown = format(new Error(), [siteAt({ file: script, line, column })]);
      const match = typeof stack === 'string' && (NAMED_FRAME.exec(stack) ?? BARE_FRAME.exec(stack));
      return match ? { file: toPath(match[1]), line: Number(match[2]), column: Number(match[3]) } : undefined;
    } catch {
      return undefined;
    }
  };
  // A formatter repeats a place that it cannot map. No source has a column this far out.
  const endOf = (line: number): Position | undefined => {
    const end = ask(line, END_OF_LINE);
    return end && end.column < END_OF_LINE / 2 ? end : undefined;
  };
  const lines = [line, ...Array.from({ length: PROBED_LINES }, (_, i) => i + 1)];
  const sources = new Set(lines.flatMap((each) => endOf(each)?.file ?? []));
  if (sources.size === 0) return undefined;

  return {
    // A bundle's first lines would not tell.
    onlySource: sources.size === 1 && sources.has(script) ? script : undefined,
    find(line, column) {
      const end = line < 1 ? undefined : endOf(line);
      const found = end && ask(line, Math.max(1, column));
      const isRepeated = found?.file === toPath(script) && found.line === line && found.column === column;
      return isRepeated && (end?.line !== line || end.file !== found.file) ? undefined : found;
    },
  };
}
