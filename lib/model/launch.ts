// What a trace says of where a zone comes from: its kernel, the zone around it and the line that launched it.

import type { KernelInfo, NameInfo, ProcessInfo } from './catalog';
import { SEVERAL_WINDOWS } from './columns';
import { KernelAttribute } from './kernel-attributes';
import type { SourceLocation } from './types';

/** The name of the dispatch that Dawn puts before each indirect one. It is not the program's. */
export const INDIRECT_CHECK = "(Dawn's check of an indirect dispatch)";

/** The entry point of the kernel that runs under a name. It may arrive later in the trace than the first zone. */
export function entryPointOf({ kernel }: NameInfo): string | undefined {
  const entryPoint = kernel?.attributes.get(KernelAttribute.entryPoint);
  return typeof entryPoint === 'string' && entryPoint !== '' ? entryPoint : undefined;
}

export function invocationsPerWorkgroup(kernel: KernelInfo | undefined): number | undefined {
  const text = kernel?.attributes.get(KernelAttribute.workgroupSize);
  return (
    (typeof text === 'string' && text.split(',').reduce((product, side) => product * +side, 1)) || undefined
  );
}

/** Whether the name, or the entry point of its kernel, contains `text`. */
export function nameContains(name: NameInfo, text: string): boolean {
  return name.text.includes(text) || (entryPointOf(name)?.includes(text) ?? false);
}

/** The name for a value of the `enclosing` column, if one zone or label is the innermost. */
export function enclosingOf(process: ProcessInfo, value: number): NameInfo | undefined {
  return value === 0 || value === SEVERAL_WINDOWS ? undefined : process.names[value - 1];
}

export interface Launch {
  readonly name: NameInfo;
  readonly enclosing: NameInfo | undefined;
  /** The line of the program, as `stackOf()` gives it. */
  readonly caller: SourceLocation | undefined;
}

/** Makes one value for each distinct launch, up to a limit. */
export class LaunchTable<T> {
  readonly #values = new Map<NameInfo, Map<Launch['enclosing'], Map<Launch['caller'], T>>>();
  #size = 0;

  constructor(
    private readonly limit: number,
    private readonly create: (launch: Launch) => T,
  ) {}

  /** Returns undefined for a new launch once the table is full. */
  get(launch: Launch): T | undefined {
    const { name, enclosing, caller } = launch;
    let byEnclosing = this.#values.get(name);
    let byCaller = byEnclosing?.get(enclosing);
    let value = byCaller?.get(caller);
    if (value !== undefined || this.#size === this.limit) return value;
    if (!byEnclosing) this.#values.set(name, (byEnclosing = new Map<Launch['enclosing'], never>()));
    if (!byCaller) byEnclosing.set(enclosing, (byCaller = new Map<Launch['caller'], T>()));
    byCaller.set(caller, (value = this.create(launch)));
    this.#size++;
    return value;
  }
}
