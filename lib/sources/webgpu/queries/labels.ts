import type { Labelled } from '../api';
import { host } from './host';
import { source } from './source';

/** Labels that lie deeper than this get no zone. */
const MAX_DEPTH = 32;

/** A label zone. Consecutive pieces of work lie in the same zone if they have the same object. */
export interface Label {
  readonly name: number;
}

export const NO_LABELS: readonly Label[] = [];

/** What the label of an encoder, a pass or a debug group is called in the trace. */
export const nameOfLabel = (label: string): string =>
  host.isPage ? source.definitions.counters.nameOf(label) : label;

/** Returns a function that gives the label of a new encoder or pass, which the program may still set. */
export function labelOf(object: Labelled, descriptor: unknown): () => string {
  // A WebGPU that is written in JavaScript, as bun-webgpu is, may put something else there than the descriptor's label.
  if (!Object.hasOwn(object, 'label')) return () => object.label;
  const [initial, given] = [object.label, (descriptor as Partial<Labelled> | undefined)?.label ?? ''];
  return () => String(object.label === initial ? given : object.label);
}

/** The labels that are open in an encoder or a pass. */
export class LabelStack {
  #labels: readonly Label[] | undefined;
  #own = '';
  #depth = 0;

  /** `ownLabel` is that of the encoder or pass. Without `wanted`, it stays empty. `around` is that of a pass's encoder. */
  constructor(
    private readonly wanted: boolean,
    private readonly ownLabel: () => string,
    private readonly around?: LabelStack,
  ) {}

  /** The list is replaced and never changed, so that work can keep it. The own label is read at its first use. */
  get labels(): readonly Label[] {
    if (this.#labels) return this.#labels;
    const own = (this.#own = this.wanted ? nameOfLabel(this.ownLabel()) : '');
    const repeats = this.around && this.around.#own === own;
    return (this.#labels = own && !repeats ? [{ name: source.definitions.name(own) }] : NO_LABELS);
  }

  /** Without the debug groups. */
  get ownLabels(): readonly Label[] {
    return this.labels.slice(0, this.labels.length - Math.min(this.#depth, MAX_DEPTH));
  }

  push(text: string): void {
    if (this.wanted && ++this.#depth <= MAX_DEPTH)
      this.#labels = [...this.labels, { name: source.definitions.name(nameOfLabel(text) || 'debug group') }];
  }

  pop(): void {
    if (this.#depth > 0 && this.#depth-- <= MAX_DEPTH) this.#labels = this.labels.slice(0, -1);
  }
}
