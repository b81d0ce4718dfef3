// Finds the draws of a pass that have one geometry and one material, which one call with instances could replace. Uniforms
// are not compared, because they are what would differ between instances.

import { Action } from '../../format/records';
import type { Callee } from '../../util/capture-stack';
import { asTracer } from '../webgpu/queries/own-calls';
import { source } from '../webgpu/queries/source';
import { idOf, mix } from '../webgpu/usage/object-ids';
import type { UseFields } from '../webgpu/usage/use-fields';
import { numberIn } from './api';

/** Fewer are not worth a host span. */
const MIN_REPEATS = 64;
const MAX_SORTS = 4096;

const idOrZero = (object: unknown): number => (object ? idOf(object) : 0);

export class Repeats {
  /** What was last bound. Libraries bind only what changes, so that tells two geometries or two materials apart. */
  vertexArray: unknown;
  vertices: unknown;
  indices: unknown;
  texture: unknown;
  /** The offset of the latest attribute. */
  offset = 0;
  /** How often the page has written to a buffer of vertices or indices. */
  uploads = 0;
  /** How many draws each sort has in this pass, and the uses of those that have many. */
  readonly #counts = new Map<number, number>();
  readonly #uses = new Map<number, UseFields>();

  /** `program` is a hash, and `name` what advice would call the draw. */
  add(program: number, args: unknown[], name: string, callee: Callee): void {
    const geometry = mix(mix(idOrZero(this.vertexArray), idOrZero(this.vertices)), idOrZero(this.indices));
    const range = args.reduce<number>(
      (hash, each) => mix(hash, numberIn(each)),
      mix(this.offset, this.uploads << 16),
    );
    const sort = mix(mix(mix(geometry, range), idOrZero(this.texture)), program) >> 2;
    const count = 1 + (this.#counts.get(sort) ?? 0);
    if (count > 1 || this.#counts.size < MAX_SORTS) this.#counts.set(sort, count);
    if (count === MIN_REPEATS)
      this.#uses.set(
        sort,
        asTracer(() => source.usage.labelled(Action.Repeat, name, callee)),
      );
  }

  /** Call this at the end of a pass. Each use has the number of its draws. */
  take(): UseFields[] {
    if (this.#counts.size === 0) return [];
    const uses = [...this.#uses].map(([sort, use]) => Object.assign(use, { draws: this.#counts.get(sort) }));
    this.#counts.clear();
    this.#uses.clear();
    return uses;
  }
}
