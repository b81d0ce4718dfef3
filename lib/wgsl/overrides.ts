// Gives values to a module's overrides and constants.

import type { ConstElem, OverrideElem } from '../util/bundled/wesl';
import { Edits } from './edits';
import { argumentsOf, nameOf, wgslError, WgslModule } from './module';

/** As WebGPU takes them: by an override's id if it has one, and else by its name. */
export type Constants = Readonly<Record<string, number>>;

export function keyOf(module: WgslModule, override: OverrideElem): string {
  return `${module.numberOf(argumentsOf(override, 'id')?.[0]) ?? nameOf(override.name.decl)}`;
}

/** The overrides and the module's own constants, which `tune` can set. */
export function settablesOf(module: WgslModule): Map<string, OverrideElem | ConstElem> {
  const all = [...module.declarations('override'), ...module.declarations('const')];
  return new Map(
    all.flatMap((each) =>
      module.typeOf(each.name.decl).kind === 'scalar' ? [[nameOf(each.name.decl), each]] : [],
    ),
  );
}

/** An expression of the declaration's own type. */
export function literalFor(module: WgslModule, { name }: OverrideElem | ConstElem, value: number): string {
  const type = module.typeOf(name.decl);
  const scalar = type.kind === 'scalar' ? type.scalar : 'abstract-int';
  if (scalar === 'abstract-int') return `${value}`;
  return scalar === 'abstract-float' ? value.toExponential() : `${scalar}(${value})`;
}

/**
 * The values of some expressions, with commas between them, that may name the module's constants and overrides. It
 * throws unless there are one to three, and each is a whole number above 0. `what` is their name in that error.
 */
export function evaluate(
  module: WgslModule,
  constants: Constants,
  expressions: string,
  what: string,
): number[] {
  const edits = new Edits(module.code);
  for (const override of module.declarations('override')) {
    const [given, { name, init }] = [constants[keyOf(module, override)] as number | undefined, override];
    const type = module.typeOf(name.decl);
    const value = given ?? (init && module.textOf(init));
    if (value !== undefined && type.kind === 'scalar')
      edits.replace(override, `const ${nameOf(name.decl)} = ${type.scalar}(${value}\n);`);
  }
  edits.append(`const ${edits.prefix}values = array(${expressions}\n);`);
  const failure = wgslError(
    `${what} cannot be worked out from "${expressions}". That must give one to three whole numbers above 0, and name only the code's overrides and constants`,
  );
  let fixed;
  try {
    fixed = new WgslModule(edits.toString());
  } catch {
    throw failure;
  }
  const { init } = fixed.declarations('const').at(-1)!;
  const values =
    init?.kind === 'call-expression' ? init.arguments.map((each) => fixed.numberOf(each) ?? 0) : [];
  if (
    values.length === 0 ||
    values.length > 3 ||
    !values.every((value) => Number.isInteger(value) && value > 0)
  )
    throw failure;
  return values;
}
