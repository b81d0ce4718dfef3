// Copies of a kernel that lack one possible cause of its time. Their results are wrong, and only their times are of use.

import { elemScalar, typeToString } from '../util/bundled/wesl';
import { Edits } from './edits';
import { invocationIndex, wrapEntry } from './entry-wrapper';
import { type Kernel, type KernelCode, LANES, type Variable, volumeOf } from './kernel';
import type { Span } from './module';
import type { Access, Index } from './operations';

/** The atomics of `withOwnAtomics` take this many words of each type, which is more than a GPU has invocations in flight. */
const OWN_WORDS = 2 ** 20;
export const OWN_ATOMICS_BYTES = 2 * 4 * OWN_WORDS;

const codeOf = ({ code }: Kernel, edits: Edits, entryPoint = code.entryPoint): KernelCode => ({
  ...code,
  wgsl: edits.toString(),
  entryPoint,
});

const isInside = (inner: Span, outer: Span): boolean => inner.start >= outer.start && inner.end <= outer.end;

function outermostOf(accesses: readonly Access[]): Access[] {
  let last: Span = { start: 0, end: 0 };
  return accesses
    .toSorted((a, b) => a.node.start - b.node.start || b.node.end - a.node.end)
    .filter(({ node }) => !isInside(node, last) && (last = node));
}

/** Expressions of type u32 for the indices that an access has itself, and not through a pointer. */
function ownIndicesOf({ module }: Kernel, { node, indices }: Access): string[] {
  return indices.flatMap((index) => (isInside(index.node, node) ? `u32(${module.textOf(index.node)})` : []));
}

/** The same workgroups, with nothing to do. */
export function emptyKernel({ code, workgroupSize }: Kernel): KernelCode {
  const wgsl = `@compute @workgroup_size(${workgroupSize.join()}) fn main() {}`;
  return { ...code, wgsl, entryPoint: 'main', constants: {} };
}

export const smallestDispatch = (kernel: Kernel): KernelCode => ({
  ...emptyKernel(kernel),
  workgroups: [1, 1, 1],
});

/** One dispatch that does all the work `copies` times, side by side. */
export function sideBySide(kernel: Kernel, copies: number): KernelCode {
  const edits = new Edits(kernel.code.wgsl);
  const [{ prefix }, [x, y, z]] = [edits, kernel.code.workgroups];
  const inFirstCopy = (name: string, depth: number): string =>
    `vec3u(${prefix}${name}.xy, ${prefix}${name}.z % ${depth}u)`;
  const builtins = {
    workgroup_id: inFirstCopy('workgroup_id', z),
    global_invocation_id: inFirstCopy('global_invocation_id', z * kernel.workgroupSize[2]),
    num_workgroups: `vec3u(${x}u, ${y}u, ${z}u)`,
    workgroup_index: `${prefix}workgroup_index % ${kernel.workgroups}u`,
    global_invocation_index: `${prefix}global_invocation_index % ${kernel.invocations}u`,
  };
  return { ...codeOf(kernel, edits, wrapEntry(kernel, edits, { builtins })), workgroups: [x, y, z * copies] };
}

/**
 * All the lanes of a warp do the work of one of them, which is picked at random. None then waits for another, and in all
 * they do about as much as before.
 */
export function inStep(kernel: Kernel): KernelCode {
  const edits = new Edits(kernel.code.wgsl);
  const [{ prefix }, [x, y, z]] = [edits, kernel.workgroupSize];
  edits.append(`fn ${prefix}picked() -> u32 {
  let first = ${prefix}local / ${LANES}u * ${LANES}u;
  var noise = (${prefix}workgroup * ${x * y * z}u + first) * 0x9e3779b1u;
  noise = (noise ^ (noise >> 15u)) * 0x85ebca6bu;
  return first + (noise >> 16u) % select(${LANES}u, ${x * y * z}u - first, first + ${LANES}u > ${x * y * z}u);
}`);
  const index = `${prefix}picked()`;
  const id = `vec3u(${index} % ${x}u, ${index} / ${x}u % ${y}u, ${index} / ${x * y}u)`;
  const builtins = {
    local_invocation_index: index,
    local_invocation_id: id,
    global_invocation_id: `${prefix}workgroup_id * vec3u(${x}u, ${y}u, ${z}u) + ${id}`,
  };
  return codeOf(kernel, edits, wrapEntry(kernel, edits, { builtins }));
}

/**
 * Every read of storage takes element 0, which a compiler keeps in a register. It may not do that with workgroup memory, so
 * a read of that is replaced by a number.
 */
export function withoutReads(kernel: Kernel): KernelCode {
  const [edits, { module, source }] = [new Edits(kernel.code.wgsl), kernel];
  const { prefix } = edits;
  // If all invocations wrote to one place, they would wait for each other.
  const others = source.accesses.filter(({ kind }) => kind !== 'read');
  const left = new Set<unknown>(others.flatMap(({ node, indices }) => [node, ...indices]));
  const reads = source.accesses.filter(({ node }) => !left.has(node));
  const isReplaceable = ({ space, node }: Access): boolean =>
    space === 'workgroup' && ['scalar', 'vector'].includes(module.typeOf(node).kind);
  const replaced = outermostOf(reads.filter(isReplaceable));
  for (const access of replaced) {
    const [{ node }, own] = [access, ownIndicesOf(kernel, access)];
    const [name, type] = [`${prefix}value${node.start}`, module.typeOf(node)];
    const value = `${typeToString(type)}(${typeToString(elemScalar(type)!)}(${prefix}local))`;
    edits.replace(node, `${name}(${own.join()})`);
    edits.append(
      `fn ${name}(${own.map((_, i) => `index${i}: u32`).join()}) -> ${typeToString(type)} { return ${value}; }`,
    );
  }
  for (const index of new Set(reads.flatMap(({ indices }) => indices))) {
    if (!left.has(index) && !replaced.some(({ node }) => isInside(index.node, node)))
      edits.wrap(index.node, `${prefix}zero(u32(`, '))');
  }
  edits.append(`fn ${prefix}zero(index: u32) -> u32 { return 0u; }`);
  return codeOf(kernel, edits, wrapEntry(kernel, edits, {}));
}

/**
 * In these accesses, neighbouring invocations use neighbouring elements, and each run moves on through the array. The
 * kernel's own index is still worked out.
 */
export function withNeighbouringAccess(
  kernel: Kernel,
  accesses: readonly Access[],
  bytesOf: (variable: Variable) => number,
): KernelCode {
  const edits = new Edits(kernel.code.wgsl);
  const changed = new Set<Index>();
  // The outermost index tells invocations apart. One that is read and written comes twice.
  for (const {
    indices: [index],
    variable,
    offset,
  } of accesses) {
    if (!changed.has(index)) {
      changed.add(index);
      const bytes = bytesOf(kernel.variables.find(({ declaration }) => declaration === variable)!);
      const [{ node, into, stride }, name] = [index, `${edits.prefix}near${changed.size}`];
      const length = (into.kind === 'array' && into.count) || Math.floor((bytes - offset) / stride) || 1;
      edits.wrap(node, `${name}(u32(`, '))');
      edits.append(`var<private> ${name}Step: u32;
fn ${name}(index: u32) -> u32 {
  ${name}Step += ${(kernel.invocations + LANES) % 2 ** 32}u;
  return (${invocationIndex(kernel, edits)} + ${name}Step + (index >> 31u)) & ${2 ** Math.floor(Math.log2(length)) - 1}u;
}`);
    }
  }
  return codeOf(kernel, edits, wrapEntry(kernel, edits, {}));
}

/** In these accesses, each invocation has an atomic to itself. OWN_ATOMICS_BYTES are to be bound at `binding` of group 0. */
export function withOwnAtomics(kernel: Kernel, accesses: readonly Access[], binding: number): KernelCode {
  const edits = new Edits(kernel.code.wgsl);
  const { prefix } = edits;
  const size = volumeOf(kernel.workgroupSize);
  for (const access of outermostOf(accesses)) {
    const { node, type, space } = access;
    const scalar = type.kind === 'atomic' ? type.elem.scalar : 'u32';
    // The kernel's own indices are still worked out.
    const kept = ownIndicesOf(kernel, access)
      .map((index) => ` + (${index} >> 31u)`)
      .join('');
    const place =
      space === 'storage'
        ? `${prefix}storage.${scalar}s[(${invocationIndex(kernel, edits)}${kept}) % ${OWN_WORDS}u]`
        : `${prefix}${scalar}s[${prefix}local${kept}]`;
    edits.replace(node, `&${place}`);
  }
  const arrays = (count: number, name: string): string[] =>
    ['u32', 'i32'].map((scalar) => `${name}${scalar}s: array<atomic<${scalar}>, ${count}>`);
  edits.append(`struct ${prefix}Storage { ${arrays(OWN_WORDS, '').join()} }
@group(0) @binding(${binding}) var<storage, read_write> ${prefix}storage: ${prefix}Storage;
${arrays(size, `var<workgroup> ${prefix}`).join(';\n')};`);
  return codeOf(kernel, edits, wrapEntry(kernel, edits, {}));
}
