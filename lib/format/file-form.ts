import { encodeRecord } from './chunk';
import { fieldsOf } from './cursor';
import { FieldWriter } from './field-writer';
import { AttributeType, RecordType } from './records';

/** A path starts a text, or follows one of these signs. */
const START_OF_PATH = `(?<=^|[ "'(=,])`;

const WITH_PATHS = new Set([RecordType.Process, RecordType.Name, RecordType.StackFrame, RecordType.Warning]);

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
    if (!WITH_PATHS.has(type)) return record;
    const [fields, out] = [fieldsOf(record), new FieldWriter()];
    if (type !== RecordType.Warning) out.unsigned(fields.unsigned());
    if (type === RecordType.StackFrame) out.unsigned(fields.unsigned());
    if (type === RecordType.StackFrame || type === RecordType.Name)
      out.text(this.shorten(fields.text(), this.#homePaths));
    out.text(this.shorten(fields.text())).bytes(record.subarray(fields.at));
    if (type === RecordType.Process && this.run) out.named('run', AttributeType.Unsigned).unsigned(this.run);
    return encodeRecord(type, out);
  }
}

function patternOf(prefixes: string[]): RegExp {
  const choices = prefixes.map((prefix) => prefix.replace(/[^\w]/g, '\\$&')).join('|');
  return new RegExp(`${START_OF_PATH}(?:${choices || '(?!)'})`, 'g');
}
