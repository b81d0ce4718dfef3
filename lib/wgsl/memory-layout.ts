// Where WGSL puts the parts of a value in memory.

import type { MatrixType, ScalarType, StructType, Type } from '../util/bundled/wesl';
import { LazyMap } from '../util/lazy-map';
import { argumentsOf, type WgslModule } from './module';

/** What the bytes of a buffer or a texture hold. It is plain data. */
export type Contents =
  | { readonly scalar: 'f32' | 'f16' | 'unorm8' | 'integer'; readonly isSigned?: boolean }
  | { readonly element: Contents; readonly stride: number }
  | { readonly members: readonly { offset: number; size: number; contents: Contents }[] };

interface Layout {
  readonly size: number;
  readonly align: number;
  /** Of a structure's members. */
  readonly offsets?: readonly number[];
}

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

const sizeOfScalar = ({ scalar }: ScalarType): number => (scalar === 'f16' ? 2 : 4);

function layoutOfVector(length: number, scalar: ScalarType): Layout {
  return { size: length * sizeOfScalar(scalar), align: roundUp(length, 2) * sizeOfScalar(scalar) };
}

const columnOf = ({ rows, elem }: MatrixType): Type => ({ kind: 'vector', size: rows, elem });

export class MemoryLayout {
  readonly #structures = new LazyMap((type: StructType) => this.#layOut(type));

  constructor(private readonly module: WgslModule) {}

  /** An array without a constant length counts as one element. */
  sizeOf(type: Type): number {
    return this.#layoutOf(type).size;
  }

  /** The distance between the elements of an array, the columns of a matrix or the components of a vector. */
  strideOf(type: Type): number {
    if (type.kind === 'matrix') return layoutOfVector(type.rows, type.elem).align;
    if (type.kind !== 'array' && type.kind !== 'vector') return 0;
    const { size, align } = this.#layoutOf(type.elem);
    return roundUp(size, align);
  }

  offsetOf(type: StructType, member: string): number {
    return this.#structures.of(type).offsets![type.members.findIndex(({ name }) => name === member)];
  }

  contentsOf(type: Type): Contents {
    if (type.kind === 'array') return { element: this.contentsOf(type.elem), stride: this.strideOf(type) };
    if (type.kind === 'vector' || type.kind === 'matrix') {
      const [count, part]: [number, Type] =
        type.kind === 'vector' ? [type.size, type.elem] : [type.cols, columnOf(type)];
      const member = (_: unknown, i: number) => ({
        offset: i * this.strideOf(type),
        size: this.sizeOf(part),
        contents: this.contentsOf(part),
      });
      return { members: Array.from({ length: count }, member) };
    }
    if (type.kind === 'struct') {
      const members = type.members.map((member) => ({
        offset: this.offsetOf(type, member.name),
        size: member.type.kind === 'array' && !member.type.count ? 2 ** 32 : this.sizeOf(member.type),
        contents: this.contentsOf(member.type),
      }));
      return { members };
    }
    const scalar = type.kind === 'scalar' ? type.scalar : type.kind === 'atomic' && type.elem.scalar;
    return scalar === 'f32' || scalar === 'f16'
      ? { scalar }
      : { scalar: 'integer', isSigned: scalar === 'i32' };
  }

  /** What follows a variable's name to reach the value at this byte, as in "[3].velocity[0]". */
  pathTo(type: Type, offset: number): string {
    if (type.kind === 'struct') {
      const member = type.members.findLast(({ name }) => this.offsetOf(type, name) <= offset)!;
      return `.${member.name}${this.pathTo(member.type, offset - this.offsetOf(type, member.name))}`;
    }
    if (type.kind !== 'array' && type.kind !== 'vector' && type.kind !== 'matrix') return '';
    const [stride, part] = [this.strideOf(type), type.kind === 'matrix' ? columnOf(type) : type.elem];
    return `[${Math.floor(offset / stride)}]${this.pathTo(part, offset % stride)}`;
  }

  #layoutOf(type: Type): Layout {
    switch (type.kind) {
      case 'scalar':
        return { size: sizeOfScalar(type), align: sizeOfScalar(type) };
      case 'vector':
        return layoutOfVector(type.size, type.elem);
      case 'matrix':
        return { size: type.cols * this.strideOf(type), align: this.strideOf(type) };
      case 'array':
        return { size: (type.count ?? 1) * this.strideOf(type), align: this.#layoutOf(type.elem).align };
      case 'struct':
        return this.#structures.of(type);
      default:
        return { size: 4, align: 4 };
    }
  }

  #layOut({ members, structElem }: StructType): Layout {
    let [end, align] = [0, 1];
    const offsets = members.map(({ type }, index) => {
      const natural = this.#layoutOf(type);
      const given = (name: keyof Layout): number | undefined =>
        this.module.numberOf(argumentsOf(structElem?.members[index] ?? {}, name)?.[0]);
      const memberAlign = given('align') ?? natural.align;
      const offset = roundUp(end, memberAlign);
      [end, align] = [offset + (given('size') ?? natural.size), Math.max(align, memberAlign)];
      return offset;
    });
    return { size: roundUp(end, align), align, offsets };
  }
}
