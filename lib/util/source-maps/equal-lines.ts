// webpack's default for development has no map, but only puts lines before a module and rewrites some in place. This
// makes a Mapping from the lines that the script and its source still have in common.

import type { Code } from './code';
import type { Mapping } from './mapping';

/** The number of each line whose text occurs only once. */
function uniqueLines(code: Code): Map<string, number> {
  const numbers = new Map<string, number>();
  for (let line = 1; line <= code.lineCount; line++) {
    const text = code.line(line);
    if (/\w/.test(text)) numbers.set(text, numbers.has(text) ? 0 : line);
  }
  return new Map([...numbers].filter(([, line]) => line > 0));
}

/** Undefined unless all the common lines, and they are over a third of the source, have moved by the same distance. */
export function mappingOfEqualLines(script: Code, source: Code, file: string): Mapping | undefined {
  const [ours, theirs] = [uniqueLines(script), uniqueLines(source)];
  const shifts = [...theirs].flatMap(([text, line]) => (ours.has(text) ? [ours.get(text)! - line] : []));
  const [shift] = shifts;
  if (shifts.length * 3 <= theirs.size || shifts.some((each) => each !== shift)) return undefined;
  return {
    onlySource: file,
    find: (line, column) =>
      line > shift && line - shift <= source.lineCount ? { file, line: line - shift, column } : undefined,
  };
}
