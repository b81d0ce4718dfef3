import { fieldsOf } from './cursor';
import { encodeRecord, readFields } from './layouts';
import { RecordType } from './records';

/** A path starts a text, or follows one of these signs. */
const START_OF_PATH = `(?<=^|[ "'(=,])`;

/** The field that may hold any path, and the one that holds a name, of each record that has them. */
const TEXTS: Partial<Record<RecordType, { path: string; name?: string }>> = {
  [RecordType.Process]: { path: 'command' },
  [RecordType.Name]: { path: 'file', name: 'text' },
  [RecordType.StackFrame]: { path: 'file', name: 'inFunction' },
  [RecordType.Warning]: { path: 'text' },
};

/**
 * Gives records the form that they have in a file, which may be shared: their paths are shortened, and the process says
 * which `gpu-tracer run` it belongs to. native/trace/file_form.h does the same.
 */
export class FileForm {
  readonly #prefixes = new Map<string, string>();
  readonly #paths: RegExp;
  /** A name may only look like a path, so it loses nothing but the home folder. */
  readonly #homePaths: RegExp;

  /** `paths` is the text of pathRules(). `run` may be 0. */
  constructor(
    paths: string,
    private readonly run = 0,
  ) {
    for (const [, from, to] of paths.matchAll(/([^\t]+)\t([^\t]*)\t?/g))
      if (!this.#prefixes.has(from)) this.#prefixes.set(from, to);
    const all = [...this.#prefixes.keys()];
    this.#paths = patternOf(all);
    this.#homePaths = patternOf(all.filter((from) => this.#prefixes.get(from)!.startsWith('~')));
  }

  shorten(text: string, pattern = this.#paths): string {
    return text.replace(pattern, (from) => this.#prefixes.get(from)!);
  }

  of(record: Uint8Array): Uint8Array {
    const type: RecordType = record[0];
    const texts = TEXTS[type];
    if (!texts) return record;
    const cursor = fieldsOf(record);
    const fields = readFields(type, cursor) as Record<string, string>;
    fields[texts.path] = this.shorten(fields[texts.path]);
    if (texts.name) fields[texts.name] = this.shorten(fields[texts.name], this.#homePaths);
    const run = type === RecordType.Process && this.run ? this.run : undefined;
    return encodeRecord(type, fields as never, [['run', run]], record.subarray(cursor.at));
  }
}

function patternOf(prefixes: string[]): RegExp {
  const choices = prefixes.map((prefix) => prefix.replace(/[^\w]/g, '\\$&')).join('|');
  return new RegExp(`${START_OF_PATH}(?:${choices || '(?!)'})`, 'g');
}
