// Finds the kernel that a user means by a name.

import { nearest } from '../util/nearest';
import { printable } from '../util/text';

/** What a kernel can be found by. */
export interface FindableKernel {
  /** The name of its row in `report --by kernel`. */
  readonly rowName: string;
  readonly runs: {
    readonly identity: string | undefined;
    readonly names: Iterable<string>;
    readonly entryPoint: string | undefined;
  };
}

/** A misspelling is compared with this many of the costliest kernels, and with this much of each name. */
const MAX_COMPARED_KERNELS = 1000;
const MAX_COMPARED_LENGTH = 100;

const MIN_IDENTITY_PREFIX = 4;

/** Whether `typed` is `text`, either as it is or as a table shows it: with escapes, and with a part left out. */
function spells(typed: string, text: string): boolean {
  const shown = printable(text);
  if (typed === text || typed === shown) return true;
  const gap = typed.indexOf('…');
  return gap >= 0 && shown.startsWith(typed.slice(0, gap)) && shown.endsWith(typed.slice(gap + 1));
}

/** The kernels that `typed` names. A name counts before an entry point, so that a kernel's own name always finds it. */
export function kernelsNamed<Kernel extends FindableKernel>(
  typed: string,
  kernels: readonly Kernel[],
): Kernel[] {
  const name = typed.replace(/, [\d,]+ kernels$/, '');
  const prefix = typed.slice(typed.lastIndexOf('@') + 1);
  const tests: ((kernel: Kernel) => boolean)[] = [
    ({ rowName, runs }) => runs.identity !== undefined && rowName === typed,
    ({ runs }) => runs.identity !== undefined && [...runs.names].some((text) => spells(name, text)),
    ({ rowName }) => spells(typed, rowName),
    ({ runs }) => runs.entryPoint === typed,
    ({ runs }) => [...runs.names].some((text) => text.startsWith(`${typed}<`)),
    ({ runs }) => prefix.length >= MIN_IDENTITY_PREFIX && (runs.identity?.startsWith(prefix) ?? false),
  ];
  return tests.map((test) => kernels.filter(test)).find((found) => found.length > 0) ?? [];
}

/** Up to `count` kernels whose names are most like `typed`: those that contain it, and then the closest spellings. */
export function nearestKernels<Kernel extends FindableKernel>(
  typed: string,
  kernels: readonly Kernel[],
  count: number,
): Kernel[] {
  const wordsOf = ({ runs }: Kernel): string[] => [...runs.names, runs.entryPoint ?? []].flat();
  const lowerCase = typed.toLowerCase();
  const found = new Set(
    kernels.filter((kernel) => wordsOf(kernel).some((word) => word.toLowerCase().includes(lowerCase))),
  );
  let others = kernels
    .slice(0, MAX_COMPARED_KERNELS)
    .flatMap((kernel) =>
      wordsOf(kernel).map((word) => ({ kernel, word: word.slice(0, MAX_COMPARED_LENGTH) })),
    )
    .slice(0, 2 * MAX_COMPARED_KERNELS);
  while (found.size < count && (others = others.filter(({ kernel }) => !found.has(kernel))).length > 0) {
    const words = others.map(({ word }) => word);
    const closest = nearest(typed, words, Infinity);
    for (const { kernel, word } of others) if (word === closest) found.add(kernel);
  }
  return [...found].slice(0, count);
}
