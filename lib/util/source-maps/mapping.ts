import type { Position } from './position';

/** Leads from a script that runs to its sources. */
export interface Mapping {
  /** The source of a script that has just one. */
  readonly onlySource: string | undefined;
  /** Undefined for code that has no source, such as a bundler's own. */
  find(line: number, column: number): Position | undefined;
  /** The source's name for the function that begins here, if it knows a better one than `name`. */
  nameOf?(line: number, column: number, name: string): string | undefined;
}

/** For a script that begins after this many lines and columns of a document, from whose start V8 counts. */
export function movedTo(mapping: Mapping, lines: number, columns: number): Mapping {
  const inScript = (line: number, column: number) =>
    [line - lines, line === lines + 1 ? column - columns : column] as const;
  return {
    onlySource: mapping.onlySource,
    find: (line, column) => mapping.find(...inScript(line, column)),
    nameOf: (line, column, name) => mapping.nameOf?.(...inScript(line, column), name),
  };
}
