import type { SourceLocation } from '../model/types';
import { type Callee, callSiteOf } from './call-site';
import { invalid, invalidOption } from '../util/check-arguments';
import type { Session } from '../sources/common/session';

/** The id that the native library returns once its table of names is full. */
const OTHER = 0;

type Located = SourceLocation & { id: number };

/** Maps zone names to their ids in the native library. Only the first use of a name calls into it. */
export class ZoneNameTable {
  readonly #plain = new Map<string, number>();
  /** The names that were given with the option `source`, by name and then by line. */
  readonly #located = new Map<string, Map<number, Located[]>>();
  #lastName = '';
  #lastId = OTHER;
  #full = false;

  constructor(private readonly session: Session) {}

  /**
   * `callee` is the method that the program called. Without `source`, its caller becomes the location of a new name.
   */
  idOf(name: string, source: SourceLocation | undefined, callee: Callee): number {
    if (source !== undefined) return this.#idAt(name, source);
    if (name === this.#lastName && this.#lastId !== OTHER) return this.#lastId;
    this.#lastId = this.#plain.get(name) ?? this.#add(name, callee);
    this.#lastName = name;
    return this.#lastId;
  }

  #add(name: string, callee: Callee): number {
    const id = this.#intern(name, this.#full ? undefined : callSiteOf(callee));
    if (id !== OTHER) this.#plain.set(name, id);
    return id;
  }

  #idAt(name: string, source: SourceLocation): number {
    const lines = this.#located.get(name);
    const known = lines?.get(source?.line) ?? [];
    for (const each of known) {
      if (each.file === source.file && each.function === source.function) return each.id;
    }
    const valid =
      typeof source?.file === 'string' &&
      source.line === source.line >>> 0 &&
      ['string', 'undefined'].includes(typeof source.function);
    if (!valid) throw invalidOption('source', source, '{ file: string, line: number, function?: string }');
    const { file, line } = source;
    const id = this.#intern(name, source);
    if (id === OTHER) return id;
    known.push({ file, line, function: source.function, id });
    this.#located.set(name, (lines ?? new Map<number, Located[]>()).set(line, known));
    return id;
  }

  #intern(name: string, source: SourceLocation | undefined): number {
    if (typeof name !== 'string' || name === '')
      throw invalid("A zone's name", name, 'a string that is not empty');
    if (this.#full) return OTHER;
    const id = this.session.internName(name, source?.file ?? '', source?.line ?? 0, source?.function ?? '');
    this.#full = id === OTHER;
    return id;
  }
}
