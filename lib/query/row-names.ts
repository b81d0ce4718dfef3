// The names of kernels and files in a table. Each is as short as it can be among the others that are shown with it.

import type { NameInfo } from '../model/catalog';
import { LazyMap } from '../util/lazy-map';

/** The names of the rows for work of which a key cannot say anything more. */
export const NO_KERNEL = '(no kernel)';
export const NO_ZONE = '(no zone)';
export const SEVERAL_ZONES = '(several zones)';
export const NO_DIRECTION = '(no copy)';
export const NO_STACK = '(no stack)';
export const ONLY_LIBRARIES = '(only library code)';

/** Such a row answers no question, so it comes last however large it is. */
export function isUnexplainedRow({ name }: { name: string }): boolean {
  return name === NO_KERNEL || name === NO_ZONE || name === NO_STACK;
}

/** Such a name is the same in every program. */
export function isPlaceholder(name: string): boolean {
  return [NO_KERNEL, NO_ZONE, NO_DIRECTION, SEVERAL_ZONES, NO_STACK, ONLY_LIBRARIES].includes(name);
}

/** Whether a kernel is called after a hash of its code, for want of a label. */
export const isUnnamedKernel = (name: string): boolean => /^shader_[\da-f]{8}\b/.test(name);

const MIN_IDENTITY_LENGTH = 8;
const MAX_KERNEL_NAMES = 2;

/**
 * Abbreviates distinct texts. `abbreviate` keeps more of a text as `extra` grows, and in the end all of it. Only the
 * texts whose abbreviations are the same get longer ones.
 */
function abbreviateAll(
  texts: Iterable<string>,
  abbreviate: (text: string, extra: number) => string,
): Map<string, string> {
  const result = new Map<string, string>();
  for (let rest = [...new Set(texts)], extra = 0; rest.length > 0; extra++) {
    const uses = new Map<string, number>();
    for (const text of rest) {
      const short = abbreviate(text, extra);
      result.set(text, short);
      uses.set(short, (uses.get(short) ?? 0) + 1);
    }
    rest = rest.filter((text) => uses.get(result.get(text)!)! > 1);
  }
  return result;
}

/** Gives each file its base name, with as many folders before it as tell it from the other files. */
export function shortFileNames(files: Iterable<string>): Map<string, string> {
  return abbreviateAll(files, (file, folders) =>
    file
      .split(/(?<=[\\/])/)
      .slice(-1 - folders)
      .join(''),
  );
}

/**
 * Names each kernel as in "blur@9f2c41d0", given the names under which kernels ran. The result is by identity. A shell
 * takes such a name without quotes.
 */
export function kernelRowNames(allNames: Iterable<NameInfo>): Map<string, string> {
  const kernels = new LazyMap<string, Set<string>>(() => new Set());
  for (const { kernel, text } of allNames) if (kernel) kernels.of(kernel.identity).add(text);
  const rowNames = abbreviateAll(kernels.keys(), (text, extra) =>
    text.slice(0, MIN_IDENTITY_LENGTH << extra),
  );
  for (const [identity, names] of kernels) {
    const shown = [...names].sort();
    if (shown.length > MAX_KERNEL_NAMES) shown.splice(MAX_KERNEL_NAMES, Infinity, '…');
    rowNames.set(identity, `${shown.join('+')}@${rowNames.get(identity)}`);
  }
  return rowNames;
}

/** The names of the render passes among these rows. A label that has such a name says no more than its pass. */
export function passNamesOf(rows: readonly { kind: string; name: string }[]): Set<string> {
  return new Set(rows.flatMap(({ kind, name }) => (kind === 'renderPass' ? name : [])));
}
