import type { Span } from './module';

interface Edit extends Span {
  readonly text: string;
  /** The order of edits at one place. */
  readonly rank: number;
}

/** Changes to a text, by offsets in the original. Each line keeps its number. */
export class Edits {
  readonly #edits: Edit[] = [];
  readonly #appended: string[] = [];
  /** It begins the names that are added, and no name in the code. */
  readonly prefix: string;

  constructor(private readonly code: string) {
    let count = 0;
    while (code.includes(`gpuTracer${count}_`)) count++;
    this.prefix = `gpuTracer${count}_`;
  }

  /** The text goes before whatever else is put at this place. */
  insert(at: number, text: string): void {
    this.#edits.push({ start: at, end: at, text, rank: -Infinity });
  }

  /** Spans may lie inside each other. */
  wrap({ start, end }: Span, before: string, after: string): void {
    this.#edits.push({ start, end: start, text: before, rank: this.code.length - end });
    this.#edits.push({ start: end, end, text: after, rank: -1 - start });
  }

  /** No other edit may lie inside the span. */
  replace({ start, end }: Span, text: string): void {
    const lost = this.code.slice(start, end).split('\n').length - text.split('\n').length;
    this.#edits.push({ start, end, text: text + '\n'.repeat(Math.max(0, lost)), rank: Infinity });
  }

  append(declarations: string): void {
    this.#appended.push(declarations);
  }

  toString(): string {
    let at = 0;
    const pieces = this.#edits
      .sort((a, b) => a.start - b.start || a.rank - b.rank || 0)
      .map(({ start, end, text }) => {
        const piece = this.code.slice(at, start) + text;
        at = end;
        return piece;
      });
    return [pieces.join('') + this.code.slice(at), ...this.#appended].join('\n');
  }
}
