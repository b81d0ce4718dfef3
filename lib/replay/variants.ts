// The variants of a captured kernel that edited files and values for overrides make.

import { attempt } from '../util/attempt';
import { GpuTracerError } from '../util/errors';
import { suggest } from '../util/nearest';
import { formatCount, printable } from '../util/text';
import { Edits } from '../wgsl/edits';
import { Kernel, type KernelCode, toTriple } from '../wgsl/kernel';
import { nameOf, wgslError, WgslModule } from '../wgsl/module';
import { type Constants, evaluate, keyOf, literalFor, settablesOf } from '../wgsl/overrides';

const MAX_VARIANTS = 256;
/** A line of a variant's code that gives its numbers of workgroups. */
const WORKGROUPS_LINE = /^[ \t]*\/\/[ \t]*workgroups[ \t]*[:=](.*)$/im;

export interface Source {
  /** Null for the captured code. */
  readonly file: string | null;
  readonly wgsl: string;
}

export interface Variant extends Source {
  readonly name: string;
  readonly set: Constants;
}

/** The values to try, by the name of an override or a constant. */
export type Settings = ReadonlyMap<string, readonly number[]>;

/** Each source with each combination of the values that it has a name for. The captured code as it is is left out. */
export function variantsOf(sources: readonly Source[], settings: Settings): Variant[] {
  const names = sources.map(({ wgsl }) => attempt(() => [...settablesOf(new WgslModule(wgsl)).keys()]));
  const known = [...new Set(names.flatMap((each) => each ?? []))];
  const unknown = [...settings.keys()].find((name) => !known.includes(name));
  // A file with an error may be the one that has it.
  if (unknown !== undefined && names.every(Boolean)) {
    const hint = known.length > 0 ? suggest(unknown, known) : 'Declare one in a copy of the code.';
    throw new GpuTracerError(
      'ERR_USAGE',
      `No override or constant is called "${printable(unknown)}". ${hint}`,
    );
  }
  const axes = names.map((each) => [...settings].filter(([name]) => each?.includes(name)));
  const count = axes.reduce(
    (total, each) => total + each.reduce((product, [, values]) => product * values.length, 1),
    0,
  );
  if (count > MAX_VARIANTS + 1)
    throw new GpuTracerError(
      'ERR_USAGE',
      `That makes about ${formatCount(count)} variants, and the limit is ${MAX_VARIANTS}. Try fewer values at once.`,
    );
  return sources.flatMap((source, index) => {
    if (source.file === null && axes[index].length === 0) return [];
    const sets = axes[index].reduce<Constants[]>(
      (all, [name, values]) => all.flatMap((set) => values.map((value) => ({ ...set, [name]: value }))),
      [{}],
    );
    return sets.map((set) => {
      const parts = [source.file ?? [], Object.entries(set).map((entry) => entry.join('='))];
      return { ...source, set, name: parts.flat().join(' ') };
    });
  });
}

/** An override keeps its captured value unless the variant sets it. A constant is changed in the code. */
function withValues(
  module: WgslModule,
  set: Constants,
  original: KernelCode,
): Pick<KernelCode, 'wgsl' | 'constants'> {
  const [edits, constants] = [new Edits(module.code), new Map<string, number>()];
  for (const [name, declaration] of settablesOf(module)) {
    const isSet = Object.hasOwn(set, name);
    if (declaration.kind === 'const') {
      if (isSet) edits.replace(declaration.init!, literalFor(module, declaration, set[name]));
      continue;
    }
    const key = keyOf(module, declaration);
    if (isSet || Object.hasOwn(original.constants, key))
      constants.set(key, isSet ? set[name] : original.constants[key]);
  }
  return { wgsl: edits.toString(), constants: Object.fromEntries(constants) };
}

/**
 * `workgroups` are expressions for its numbers of workgroups, unless it has a line for that. Without either, it gets at
 * least as many invocations in each dimension as the original has. It throws if the variant cannot be made out.
 */
export function kernelOf({ wgsl, set }: Variant, original: Kernel, workgroups: string | undefined): Kernel {
  const module = new WgslModule(wgsl);
  const entryPoint = nameOf(module.entry(original.code.entryPoint).name);
  const kernel = new Kernel({
    ...withValues(module, set, original.code),
    entryPoint,
    workgroups: original.code.workgroups,
  });
  const given = WORKGROUPS_LINE.exec(wgsl)?.[1].trim() ?? workgroups;
  if (given === '') throw wgslError('its line "// workgroups:" has no numbers');
  const counts = given
    ? evaluate(kernel.module, kernel.code.constants, given, 'its workgroups')
    : original.code.workgroups.map((count, axis) =>
        Math.ceil((count * original.workgroupSize[axis]) / kernel.workgroupSize[axis]),
      );
  return new Kernel({ ...kernel.code, workgroups: toTriple(counts) });
}
