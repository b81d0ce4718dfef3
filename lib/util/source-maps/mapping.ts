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
