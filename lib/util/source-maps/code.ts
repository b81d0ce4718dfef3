import { MINIFIED_LINE_LENGTH } from './position';

/** What bundlers and compilers of modules leave in their output. */
const GENERATED_NAME = /\b(__webpack_\w+__|__toESM|__commonJS|__esModule)\b/;

/** The text of a script or of a source, by lines as V8 counts them. */
export class Code {
  readonly #starts = [0];
  #isGenerated: boolean | undefined;
  #hash: string | undefined;

  constructor(readonly text: string) {
    for (const { index, 0: end } of text.matchAll(/\r\n?|[\n\u2028\u2029]/g))
      this.#starts.push(index + end.length);
  }

  get lineCount(): number {
    return this.#starts.length;
  }

  /** Empty for a line that it does not have. */
  line(line: number): string {
    return line < 1 || line > this.lineCount
      ? ''
      : this.text.slice(this.#starts[line - 1], this.#starts.at(line)).trimEnd();
  }

  /** The index in the text; undefined if it has no such place. */
  offsetOf(line: number, column: number): number | undefined {
    return column <= this.line(line).length ? this.#starts[line - 1] + column - 1 : undefined;
  }

  isMinified(line: number): boolean {
    return this.line(line).length > MINIFIED_LINE_LENGTH;
  }

  /** As V8 gives it for a script. */
  get hash(): string {
    const { createHash } = require('node:crypto') as typeof import('node:crypto');
    return (this.#hash ??= createHash('sha256').update(this.text).digest('hex'));
  }

  /** Whether a tool wrote it. */
  get isGenerated(): boolean {
    return (this.#isGenerated ??= this.mapUrl !== undefined || GENERATED_NAME.test(this.text));
  }

  /** The last comment that names a source map. One inside a string is followed by a quote or an escape. */
  get mapUrl(): string | undefined {
    return [...this.text.matchAll(/\/\/[#@] sourceMappingURL=([^\s'"`\\]+)[ \t]*$/gm)].at(-1)?.[1];
  }
}
