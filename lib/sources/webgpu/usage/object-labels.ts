import { withoutNumbers } from '../../../model/uses';

/** Labels share a table with the names of zones, which they must not crowd out. */
const MAX_EXACT_LABELS = 1024;
const MAX_LABELS = 2048;

/** Numbers the labels of objects. Once there are many, those that differ only in their numbers become one. */
export class ObjectLabels {
  readonly #names = new Map<string, number>();

  constructor(private readonly intern: (text: string) => number) {}

  nameOf(label: unknown): number | undefined {
    if (typeof label !== 'string' || label === '') return undefined;
    const names = this.#names;
    const text = names.size < MAX_EXACT_LABELS || names.has(label) ? label : withoutNumbers(label);
    if (!names.has(text) && names.size < MAX_LABELS) names.set(text, this.intern(text));
    return names.get(text) || undefined;
  }
}
