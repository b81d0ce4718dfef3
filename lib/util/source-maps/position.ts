// Places in code, and their form in a trace. Lines and columns count from 1.

export interface Position {
  file: string;
  line: number;
  column: number;
}

/** What a trace records of a frame. */
export interface Place extends Position {
  /** Empty for a function without a name. */
  function: string;
}

/** Nobody writes a line this long by hand, and its number alone would not find a statement. */
export const MINIFIED_LINE_LENGTH = 240;

/** A column past the end of any line. */
export const END_OF_LINE = 2 ** 30;

/** A position in compiled code, as it is recorded. Its file ends with the column, which tells a reader to show that. */
export function inCompiledCode({ file, line, column }: Position): Position {
  return { file: `${file}#column=${column}`, line, column };
}

/** The inverse, for the file of a record. `column` is there only for compiled code. */
export function splitColumn(recorded: string): { file: string; column?: number } {
  const match = /#column=(\d{1,10})$/.exec(recorded);
  return match ? { file: recorded.slice(0, match.index), column: Number(match[1]) } : { file: recorded };
}

/** A script's name without what a URL may hold besides: the code itself, a password, or a query with a token. */
export function publicName(script: string): string {
  if (script.startsWith('data:')) return 'data:';
  const url = /^(https?:\/\/)(?:[^/?#]*@)?([^?#]*)/.exec(script);
  return url ? url[1] + url[2] : script;
}

/** For code of which only the position is known. */
export function byColumn(position: Position): Position {
  return position.column > MINIFIED_LINE_LENGTH ? inCompiledCode(position) : position;
}
