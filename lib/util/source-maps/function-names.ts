// Finds the name of a function in the line where it begins. V8 says that it begins at its first word in a stack, and at
// its parameters in a profile. A source map may lead to either, or to the name.

const NAME = String.raw`([\p{ID_Start}$_][\p{ID_Continue}$]*)`;
const FUNCTION = String.raw`(?:async\s+)?function\b\s*\*?\s*`;

const DECLARED_AFTER = new RegExp(String.raw`^(?:export\s+)?(?:default\s+)?${FUNCTION}${NAME}`, 'du');
const DECLARED_BEFORE = new RegExp(String.raw`\b${FUNCTION}${NAME}\s*(?:<.*>)?$`, 'du');
const KEYWORD_BEFORE = new RegExp(String.raw`\b${FUNCTION}$`, 'u');
const NAME_AFTER = new RegExp(`^${NAME}`, 'du');
const ASSIGNED_BEFORE = new RegExp(
  String.raw`(?:^\s*|[,;{}]\s*|\b(?:const|let|var)\s+)${NAME}\s*(?::[^=;]+)?=\s*(?:${FUNCTION}|async\s*)?\(?$`,
  'du',
);
const FUNCTION_AFTER = /^(async\b|function\b|[(<]|[^=;]*=>)/;

/** How far from a function's start its name may lie. A minified line can hold megabytes. */
const REACH = 120;

function findName(line: string, column: number): { name: string; column: number } | undefined {
  const from = Math.max(0, column - 1 - REACH);
  const [before, after] = [line.slice(from, column - 1), line.slice(column - 1, column - 1 + REACH)];
  const ahead = DECLARED_AFTER.exec(after) ?? (KEYWORD_BEFORE.test(before) && NAME_AFTER.exec(after));
  if (ahead) return { name: ahead[1], column: column + ahead.indices![1]![0] };
  const behind = DECLARED_BEFORE.exec(before) ?? (FUNCTION_AFTER.test(after) && ASSIGNED_BEFORE.exec(before));
  return behind ? { name: behind[1], column: from + 1 + behind.indices![1]![0] } : undefined;
}

/** The name under which the function that begins here is declared, or the variable that it is assigned to. */
export const nameAt = (line: string, column: number): string | undefined => findName(line, column)?.name;

/** The column of that name, if it is `name`. */
export function columnOfName(line: string, column: number, name: string): number | undefined {
  const found = findName(line, column);
  return found?.name === name ? found.column : undefined;
}
