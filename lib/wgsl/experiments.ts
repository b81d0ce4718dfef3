// Copies of a kernel that lack one possible cause of its time. Their results are wrong, and only their times are of use.

import { Edits } from './edits';
import { invocationIndex, wrapEntry } from './entry-wrapper';
import { type Kernel, type KernelCode, LANES, type Variable, volumeOf } from './kernel';
import type { Access, Index } from './operations';

/** The atomics of `withOwnAtomics` take this many words of each type, which is more than a GPU has invocations in flight. */
const OWN_WORDS = 2 ** 20;
export const OWN_ATOMICS_BYTES = 2 * 4 * OWN_WORDS;

const codeOf = ({ code }: Kernel, edits: Edits, entryPoint = code.entryPoint): KernelCode => ({
  ...code,
  wgsl: edits.toString(),
  entryPoint,
});

/** The same workgroups, with nothing to do. */
export function emptyKernel({ code, workgroupSize }: Kernel): KernelCode {
  const wgsl = `@compute @workgroup_size(${workgroupSize.join()}) fn main() {}`;
  return { ...code, wgsl, entryPoint: 'main', constants: {} };
}

/** One dispatch that does all the work `copies` times, side by side. */
export function sideBySide(kernel: Kernel, copies: number): KernelCode {
  const edits = new Edits(kernel.code.wgsl);
  const [x, y, z] = kernel.code.workgroups;
  return {
    ...codeOf(kernel, edits, wrapEntry(kernel, edits, { repeats: true })),
    workgroups: [x, y, z * copies],
  };
}

/** Every read takes element 0, so a compiler can keep that in a register. */
export function withoutReads(kernel: Kernel): KernelCode {
  const edits = new Edits(kernel.code.wgsl);
  const { accesses } = kernel.source;
  const indicesOf = (isRead: boolean): Set<Index> =>
    new Set(accesses.flatMap(({ kind, indices }) => ((kind === 'read') === isRead ? indices : [])));
  // If all invocations wrote to one place, they would wait for each other.
  const ofWrites = indicesOf(false);
  for (const index of indicesOf(true))
    if (!ofWrites.has(index)) edits.wrap(index.node, `${edits.prefix}zero(u32(`, '))');
  edits.append(`fn ${edits.prefix}zero(index: u32) -> u32 { return 0u; }`);
  return codeOf(kernel, edits);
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
  for (const { indices, variable, offset } of accesses) {
    const bytes = bytesOf(kernel.variables.find(({ declaration }) => declaration === variable)!);
    for (const index of indices.filter((each) => !changed.has(each))) {
      changed.add(index);
      const [{ node, into, stride }, name] = [index, `${edits.prefix}near${changed.size}`];
      const length = (into.kind === 'array' && into.count) || Math.floor((bytes - offset) / stride) || 1;
      // Only the outermost index tells invocations apart.
      if (index !== indices[0]) continue;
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
  for (const { node, type, space, indices } of accesses) {
    const scalar = type.kind === 'atomic' ? type.elem.scalar : 'u32';
    const own = indices.filter((index) => index.node.start >= node.start && index.node.end <= node.end);
    // The kernel's own indices are still worked out.
    const kept = own.map((index) => ` + (u32(${kernel.module.textOf(index.node)}) >> 31u)`).join('');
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
