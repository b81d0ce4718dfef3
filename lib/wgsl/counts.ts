// What is counted of a kernel, and what each operator and built-in function of WGSL counts as.
// docs/reference/explain.md lists the same rules.

import { elemScalar, isFloatScalar, type Type } from '../util/bundled/wesl';

export const COUNT_NAMES = [
  'flops',
  'integerOps',
  'bytesRead',
  'bytesWritten',
  'workgroupBytesRead',
  'workgroupBytesWritten',
  'atomics',
  'barriers',
  'textureReads',
  'textureWrites',
] as const;

export type Counts = Record<(typeof COUNT_NAMES)[number], number>;

/** What one operation adds. It is undefined if that is not known. */
export type Cost = Partial<Counts> | undefined;

export const noCounts = (): Counts => Object.fromEntries(COUNT_NAMES.map((name) => [name, 0])) as Counts;

/** One operation for each component. */
const SIMPLE = new RegExp(
  '^(a?(sin|cos|tan)h?|atan2|(exp|log)2?|pow|sqrt|inverseSqrt|ceil|floor|fract|round|trunc|min|max|step|degrees|' +
    'radians|ldexp|modf|count(Leading|Trailing)Zeros|countOneBits|first(Leading|Trailing)Bit|(extract|insert|reverse)Bits|' +
    'subgroup((Ex|In)clusive)?(Add|Mul)|subgroup(Min|Max|And|Or|Xor))$',
);

/** Constructors, conversions, and functions that only choose or move values. */
const FREE = new RegExp(
  '^(bool|[iuf]32|f16|vec\\d.?|mat\\dx\\d.?|array|bitcast|(un)?pack.*|quantizeToF16|frexp|abs|sign|select|all|any|' +
    'transpose|arrayLength|texture(Dimensions|Num.*)|subgroup(All|Any|Ballot|Elect|Broadcast.*|Shuffle.*)|quad.*)$',
);

/** By the number of components of the first argument. */
const COMPOUND: Partial<Record<string, (n: number) => number>> = {
  fma: (n) => 2 * n,
  clamp: (n) => 2 * n,
  saturate: (n) => 2 * n,
  mix: (n) => 3 * n,
  smoothstep: (n) => 9 * n,
  dot: (n) => 2 * n - 1,
  faceForward: (n) => 2 * n - 1,
  length: (n) => 2 * n,
  distance: (n) => 3 * n,
  normalize: (n) => 3 * n,
  reflect: (n) => 4 * n,
  refract: (n) => 5 * n + 7,
  cross: () => 9,
  determinant: (n) => ({ 4: 3, 9: 14 })[n] ?? 63,
  dot4U8Packed: () => 7,
  dot4I8Packed: () => 7,
};

function componentsOf(type: Type): number {
  return type.kind === 'vector' ? type.size : type.kind === 'matrix' ? type.cols * type.rows : 1;
}

function operations(type: Type, count: number): Cost {
  const scalar = elemScalar(type);
  if (!scalar) return undefined;
  return scalar.scalar === 'bool' ? {} : { [isFloatScalar(scalar) ? 'flops' : 'integerOps']: count };
}

export function costOfOperator(operator: string, left: Type, right: Type): Cost {
  if (/^(&&|\|\||[=!<>]=|[<>])$/.test(operator)) return {};
  if (!elemScalar(left) || !elemScalar(right)) return undefined;
  const type = isFloatScalar(elemScalar(left)!) ? left : right;
  const hasMatrix = left.kind === 'matrix' || right.kind === 'matrix';
  if (operator !== '*' || !hasMatrix || left.kind === 'scalar' || right.kind === 'scalar')
    return operations(type, Math.max(componentsOf(left), componentsOf(right)));
  // Each component of a product with a matrix is a dot product.
  const [rows, terms] = left.kind === 'matrix' ? [left.rows, left.cols] : [1, componentsOf(left)];
  return { flops: rows * (right.kind === 'matrix' ? right.cols : 1) * (2 * terms - 1) };
}

/** Of a function that touches no buffer. */
export function costOfBuiltin(name: string, first: Type | undefined, result: Type): Cost {
  if (FREE.test(name)) return {};
  if (name.endsWith('Barrier')) return { barriers: 1 };
  if (name.startsWith('texture')) return name === 'textureStore' ? { textureWrites: 1 } : { textureReads: 1 };
  const count = SIMPLE.test(name) ? (n: number) => n : Object.hasOwn(COMPOUND, name) && COMPOUND[name];
  return count && first
    ? operations(result.kind === 'struct' ? first : result, count(componentsOf(first)))
    : undefined;
}
