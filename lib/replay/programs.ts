// Fits a kernel's code to the resources of a capture.

import type { Binding, Capture } from '../capture/format';
import { contentsOfTexture, isDepth, texelAt } from '../capture/texture-layout';
import { attempt } from '../util/attempt';
import { Kernel, type KernelCode, type Variable } from '../wgsl/kernel';
import type { Contents } from '../wgsl/memory-layout';
import { argumentsOf, wgslError } from '../wgsl/module';
import type { Program } from './gpu/dispatch';
import type { Use } from './gpu/other-inputs';

const UNKNOWN_CONTENTS: Contents = { scalar: 'integer' };

const bindingOf = ({ bindings }: Capture, { group, binding }: Variable): Binding | undefined =>
  bindings.find((each) => each.group === group && each.binding === binding);

function isStorage({ resources }: Capture, index: number): boolean {
  const resource = resources[index];
  return resource.kind !== 'sampler' && resource.isStorage;
}

/** The variables of a kernel that stand for one resource. */
export function variablesOf(capture: Capture, kernel: Kernel | undefined, resource: number): Variable[] {
  return kernel?.variables.filter((variable) => bindingOf(capture, variable)?.resource === resource) ?? [];
}

export function nameOfResource(capture: Capture, kernel: Kernel | undefined, resource: number): string {
  const { group, binding } = capture.bindings.find((each) => each.resource === resource)!;
  return variablesOf(capture, kernel, resource)[0]?.name ?? `@group(${group}) @binding(${binding})`;
}

/** As in "bodies[3].mass" or "image at (3, 7)". */
export function nameOfValue(
  capture: Capture,
  kernel: Kernel | undefined,
  index: number,
  offset: number,
): string {
  const [resource, name, [variable]] = [
    capture.resources[index],
    nameOfResource(capture, kernel, index),
    variablesOf(capture, kernel, index),
  ];
  if (resource.kind === 'texture') return `${name} at ${texelAt(resource, offset)}`;
  return variable
    ? name + kernel!.source.layout.pathTo(kernel!.module.typeOf(variable.declaration.name.decl), offset)
    : `byte ${offset}`;
}

/** The size of the buffer that is bound to a variable, or 0. */
export function boundBytesOf(capture: Capture, variable: Variable): number {
  const resource = capture.resources[bindingOf(capture, variable)?.resource ?? -1];
  return resource?.kind === 'buffer' ? resource.bytes : 0;
}

/** The lowest binding of group 0 that neither the code nor the capture has. */
export function freeBinding(capture: Capture, { module }: Kernel): number {
  const declared = module
    .declarations('gvar')
    .map((each) => module.numberOf(argumentsOf(each, 'binding')?.[0]));
  const taken = new Set([...declared, ...capture.bindings.map(({ binding }) => binding)]);
  let binding = 0;
  while (taken.has(binding)) binding++;
  return binding;
}

/** Without a kernel, any storage may be both read and written. */
export function usesOf(capture: Capture, kernel: Kernel | undefined): Use[] {
  return capture.resources.map((resource, index) => {
    const variables = variablesOf(capture, kernel, index);
    const type = variables[0] && kernel!.module.typeOf(variables[0].declaration.name.decl);
    const ofBuffer =
      type && isStorage(capture, index) ? kernel!.source.layout.contentsOf(type) : UNKNOWN_CONTENTS;
    const isData = resource.kind === 'texture' && !isDepth(resource.format);
    return {
      contents: isData ? contentsOfTexture(resource) : ofBuffer,
      mayHaveOtherIntegers:
        resource.kind === 'buffer' && isStorage(capture, index) && kernel?.source.hasOpenLoop === false,
      isRead: !kernel || variables.some(({ isRead }) => isRead),
      isWritten: kernel ? variables.some(({ isWritten }) => isWritten) : isStorage(capture, index),
    };
  });
}

/** Code that cannot be parsed is given all the bindings, and the compiler has the last word on it. */
export function programOf(capture: Capture, code: KernelCode, scratch: Program['scratch'] = []): Program {
  const { wgsl, entryPoint, constants, workgroups } = code;
  const kernel = attempt(() => new Kernel(code));
  const isScratch = ({ group, binding }: Variable): boolean =>
    group === 0 && scratch.some((each) => each.binding === binding);
  const bindings =
    kernel?.variables.flatMap((variable): Binding | [] => {
      if (isScratch(variable)) return [];
      const bound = bindingOf(capture, variable);
      if (!bound)
        throw wgslError(
          `the capture has nothing for ${variable.name}, at @group(${variable.group}) @binding(${variable.binding})`,
        );
      if (!bound.layout?.buffer || !isStorage(capture, bound.resource)) return bound;
      // A variant that writes to an input then runs, and is told that.
      return {
        ...bound,
        layout: { buffer: { type: variable.isWritable ? 'storage' : 'read-only-storage' } },
      };
    }) ?? capture.bindings;
  const uses = usesOf(capture, kernel);
  const outputs = [...uses.keys()].filter((resource) => uses[resource].isWritten);
  const consumed = outputs.filter((resource) => uses[resource].isRead);
  return { wgsl, entryPoint, constants, workgroups, bindings, scratch, outputs, consumed };
}
