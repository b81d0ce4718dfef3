import type { Code } from './code';
import { IN_A_PACKAGE } from './files';
import type { Mapping } from './mapping';
import { byColumn, END_OF_LINE, inCompiledCode, type Place, type Position, publicName } from './position';

/** Where a line is looked at, counted from its start. */
const PROBED_COLUMNS = [0, 4, 8, 16, 32, 64, 128, END_OF_LINE];
/** A compiler may put a statement of this many lines on one. */
const MAX_JOINED_LINES = 3;

export interface ScriptParts {
  /** The text that runs, if it is known. */
  code?: Code | undefined;
  mapping?: Mapping | undefined;
  /** It was compiled in memory, and bears the name of its source. */
  hasSourceName?: boolean;
}

/** One script that V8 runs. It turns V8's positions into those that a trace records. */
export class Script {
  constructor(
    private readonly file: string,
    private readonly parts: ScriptParts = {},
  ) {}

  position(line: number, column: number): Position {
    return this.#find(line, column) ?? this.#unmapped(line, column);
  }

  /** A frame of a stack, in the function that begins at `start` and that V8 calls `name`. */
  placeOfCall(
    line: number,
    column: number,
    name: string,
    start: readonly [line: number, column: number],
  ): Place {
    const isTopLevel = start[0] === 1 && start[1] === 1 && !name;
    return { ...this.position(line, column), function: isTopLevel ? '' : this.nameOf(...start, name) };
  }

  /** The source's name for the function that begins here, and that V8 calls `name`. */
  nameOf(line: number, column: number, name: string): string {
    return (this.#find(line, column) && this.parts.mapping?.nameOf?.(line, column, name)) || name;
  }

  /**
   * The function that begins here. The top level, and what a bundler wraps around it, have no start in a source. They
   * are given the first line of the only source, or of that in which `runningLine` lies.
   */
  functionAt(line: number, column: number, name: string, runningLine = 0): Place {
    const isTopLevel = line === 1 && column === 1 && !name;
    const start = isTopLevel ? undefined : this.#find(line, column);
    if (start) return { ...start, function: this.nameOf(line, column, name) };
    const { mapping } = this.parts;
    const isWrapper = mapping && !name && !IN_A_PACKAGE.test(this.file);
    const file = isWrapper && (mapping.onlySource ?? this.sourceOfLine(runningLine, 1)?.file);
    return {
      ...(file ? { file: publicName(file), line: 1, column: 1 } : this.#unmapped(line, column)),
      function: name,
    };
  }

  /** Where the part of a line from `column` on came from. Undefined if that is not one place, as in minified code. */
  sourceOfLine(line: number, column: number): Omit<Position, 'column'> | undefined {
    const { code, mapping } = this.parts;
    if (!mapping) return code?.isMinified(line) ? undefined : { file: this.#name, line };
    const found = PROBED_COLUMNS.flatMap((offset) => this.#find(line, column + offset) ?? []);
    const lines = found.map((each) => each.line);
    const isOne = found.every(({ file }) => file === found[0].file);
    return found.length > 0 && isOne && Math.max(...lines) - Math.min(...lines) < MAX_JOINED_LINES
      ? { file: found[0].file, line: Math.min(...lines) }
      : undefined;
  }

  #find(line: number, column: number): Position | undefined {
    const found = this.parts.mapping?.find(line, column);
    // A package's map may lead out of node_modules, where its code would pass for the program's.
    if (!found || (IN_A_PACKAGE.test(this.file) && !IN_A_PACKAGE.test(found.file))) return undefined;
    return { ...found, file: publicName(found.file) };
  }

  get #name(): string {
    return publicName(this.file) + (this.parts.hasSourceName ? ' (compiled)' : '');
  }

  #unmapped(line: number, column: number): Position {
    const { code, mapping, hasSourceName } = this.parts;
    const position = { file: this.#name, line, column };
    const isCompiled = hasSourceName || mapping || code?.isGenerated || code?.isMinified(line);
    return isCompiled ? inCompiledCode(position) : byColumn(position);
  }
}
