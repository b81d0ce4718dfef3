// Puts a new entry function around a kernel's own, which becomes a plain function. What follows the call then runs in every
// invocation, however early the kernel returns.

import type { FnParamElem, HasAttributes } from '../util/bundled/wesl';
import type { Edits } from './edits';
import { type Kernel, volumeOf } from './kernel';
import { nameOf } from './module';

export interface Wrapping {
  /** Statements. They can use the private variables PREFIXworkgroup and PREFIXlocal, which number the invocation. */
  readonly before?: string;
  readonly after?: string;
  /** What the kernel gets in place of some built-in values. Each true value is in PREFIX and its name. */
  readonly builtins?: Partial<Record<string, string>>;
}

function builtinOf({ attributes = [] }: HasAttributes): string | undefined {
  return attributes.flatMap(({ attribute }) =>
    attribute.kind === '@builtin' ? attribute.param.name : [],
  )[0];
}

/** An expression for the number of the invocation in the whole dispatch. */
export const invocationIndex = (kernel: Kernel, { prefix }: Edits): string =>
  `(${prefix}workgroup * ${volumeOf(kernel.workgroupSize)}u + ${prefix}local)`;

/** Returns the name of the new function. */
export function wrapEntry(
  kernel: Kernel,
  edits: Edits,
  { before = '', after = '', builtins = {} }: Wrapping,
): string {
  const [{ module, entry, code }, { prefix }] = [kernel, edits];
  const types = new Map([
    ['workgroup_id', 'vec3u'],
    ['local_invocation_index', 'u32'],
  ]);
  const valueOf = (holder: HasAttributes, type: string): string => {
    const builtin = builtinOf(holder)!;
    types.set(builtin, type);
    return builtins[builtin] ?? prefix + builtin;
  };
  const argumentFor = (parameter: FnParamElem): string => {
    const [type, text] = [module.typeOf(parameter.name.decl), module.textOf(parameter.name.typeRef!)];
    if (type.kind !== 'struct') return valueOf(parameter, text);
    return `${text}(${type.structElem!.members.map((member) => valueOf(member, module.textOf(member.typeRef))).join()})`;
  };
  const values = entry.params.map(argumentFor);

  const moved = entry.attributes!.filter(({ attribute }) => attribute.kind !== '@diagnostic');
  for (const attribute of [...moved, ...entry.params.flatMap(({ attributes = [] }) => attributes)])
    edits.replace(attribute, '');
  const [[x, y], id] = [code.workgroups, `${prefix}workgroup_id`];
  edits.append(`var<private> ${prefix}workgroup: u32;
var<private> ${prefix}local: u32;
${moved.map((attribute) => module.textOf(attribute)).join(' ')}
fn ${prefix}entry(${[...types].map(([name, type]) => `@builtin(${name}) ${prefix}${name}: ${type}`).join()}) {
  ${prefix}workgroup = ${id}.x + ${x}u * (${id}.y + ${y}u * ${id}.z);
  ${prefix}local = ${prefix}local_invocation_index;
  ${before}
  ${nameOf(entry.name)}(${values.join()});
  ${after}
}`);
  return `${prefix}entry`;
}
