import { parseArgs } from 'node:util';
import { GpuTracerError } from '../util/errors';
import { suggest } from '../util/nearest';

export interface Command {
  readonly summary: string;
  /** Resolves to the exit status. */
  main(args: string[]): Promise<number>;
}

export interface Flag {
  /** The placeholder for the flag's value in the help. A flag without one takes no value. */
  value?: string;
  /** The value may be left out. If it is given, it must be written as --flag=value. */
  optional?: boolean;
  /** `--no-NAME` gives it the value "false". */
  negatable?: boolean;
  /** Its value may look like a flag. */
  takesFlags?: boolean;
  short?: string;
  choices?: readonly string[];
  help: string;
}

export interface Syntax<Name extends string> {
  usage: string;
  flags: Record<Name, Flag>;
  /** The first argument that is not a flag starts another command line, which is passed on unparsed. */
  wraps?: boolean;
  /** Text to print at the end of the help. */
  epilogue?: string;
}

export interface Arguments<Name extends string> {
  /** The values of each flag, in the order given. A flag without a value has an empty string. */
  flags: Partial<Record<Name, string[]>>;
  words: string[];
  /** How many of the words came before each flag was first given. */
  wordsBefore: Partial<Record<Name, number>>;
}

export function usageError(message: string): GpuTracerError {
  return new GpuTracerError('ERR_USAGE', message);
}

function helpOf({ usage, flags, epilogue }: Syntax<string>): string {
  const rows = Object.entries(flags).map(([name, { value, optional, negatable, short, choices, help }]) => [
    `${short ? `-${short},` : '   '} --${negatable ? '[no-]' : ''}${name}${optional ? `[=${value}]` : value ? ` ${value}` : ''}`,
    choices ? `${help} One of: ${choices.join(', ')}.` : help,
  ]);
  const width = Math.max(...rows.map(([left]) => left.length));
  const table = rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
  return [`Usage: ${usage}`, table, ...(epilogue ? [epilogue] : [])].join('\n\n');
}

/** Parses a command's arguments. For --help, it prints the help and returns undefined. */
export function parse<Name extends string>(
  args: string[],
  syntax: Syntax<Name>,
): Arguments<Name> | undefined {
  const known: Record<string, Flag> = syntax.flags;
  const options = Object.fromEntries(
    Object.entries(known).map(([name, { value, optional, short }]) => [
      name,
      { type: value && !optional ? ('string' as const) : ('boolean' as const), ...(short && { short }) },
    ]),
  );
  const result: Arguments<Name> = { flags: {}, words: [], wordsBefore: {} };
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'option-terminator') continue;
    if (token.kind === 'positional') {
      if (syntax.wraps) return { ...result, words: args.slice(token.index) };
      result.words.push(token.value);
    } else if (token.name === 'help' || token.name === 'h') {
      console.log(helpOf(syntax));
      return undefined;
    } else if (token.name.startsWith('no-') && known[token.name.slice(3)]?.negatable) {
      if (token.value !== undefined) throw usageError(`${token.rawName} takes no value.`);
      (result.flags[token.name.slice(3) as Name] ??= []).push('false');
    } else {
      checkFlag(known, token);
      result.wordsBefore[token.name as Name] ??= result.words.length;
      (result.flags[token.name as Name] ??= []).push(token.value ?? '');
    }
  }
  return result;
}

function checkFlag(
  known: Record<string, Flag>,
  given: { name: string; rawName: string; value?: string },
): void {
  const { name, rawName, value } = given;
  if (!Object.hasOwn(known, name)) {
    const names = Object.keys(known).flatMap((each) => [
      `--${each}`,
      ...(known[each].negatable && name.startsWith('no') ? [`--no-${each}`] : []),
    ]);
    throw usageError(`There is no flag ${rawName}. ${suggest(rawName, names)}`);
  }
  const flag = known[name];
  if (flag.optional && value === undefined) return;
  if (!flag.value && value !== undefined) throw usageError(`${rawName} takes no value.`);
  if (flag.value && (!value || (value.startsWith('--') && !flag.takesFlags)))
    throw usageError(`${rawName} needs a value: ${flag.value}.`);
  if (value && flag.choices && !flag.choices.includes(value)) {
    throw usageError(`${rawName} cannot be "${value}". ${suggest(value, flag.choices)}`);
  }
}
