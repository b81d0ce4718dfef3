// A compute kernel with the shape of its dispatch, as its WGSL and its overrides define it.

import type { FnElem, GlobalVarElem } from '../util/bundled/wesl';
import { roundUp } from './memory-layout';
import { argumentsOf, nameOf, wgslError, WgslModule } from './module';
import { KernelOperations } from './operations';
import { type Constants, evaluate } from './overrides';

export type Triple = [number, number, number];

/** This many neighbouring invocations are taken to run in step. GPUs have 8 to 64, and most have 32. */
export const LANES = 32;

export const volumeOf = ([x, y, z]: Triple): number => x * y * z;

export const toTriple = ([x, y = 1, z = 1]: readonly number[]): Triple => [x, y, z];

/** What a pipeline and a dispatch are made of. */
export interface KernelCode {
  readonly wgsl: string;
  readonly entryPoint: string;
  readonly constants: Constants;
  readonly workgroups: Triple;
}

/** A resource that the kernel uses. */
export interface Variable {
  readonly declaration: GlobalVarElem;
  readonly name: string;
  readonly group: number;
  readonly binding: number;
  readonly isRead: boolean;
  readonly isWritten: boolean;
  /** It is declared so that it could be written. */
  readonly isWritable: boolean;
}

export class Kernel {
  readonly module: WgslModule;
  readonly entry: FnElem;
  readonly workgroupSize: Triple;
  readonly source: KernelOperations;
  readonly variables: Variable[];

  /** It throws if the code cannot be parsed. */
  constructor(readonly code: KernelCode) {
    const module = (this.module = new WgslModule(code.wgsl));
    this.entry = module.entry(code.entryPoint);
    const sizes = argumentsOf(this.entry, 'workgroup_size');
    if (!sizes) throw wgslError('its @compute function has no @workgroup_size');
    const text = sizes.map((size) => module.textOf(size)).join();
    this.workgroupSize = toTriple(evaluate(module, code.constants, text, 'its workgroup size'));
    this.source = new KernelOperations(module, this.entry);
    this.variables = [...module.usedBy(this.entry)].flatMap((each) =>
      each.kind === 'gvar' && argumentsOf(each, 'binding') ? this.#describe(each) : [],
    );
  }

  get workgroups(): number {
    return volumeOf(this.code.workgroups);
  }

  get invocations(): number {
    return this.workgroups * volumeOf(this.workgroupSize);
  }

  /** A warp is LANES neighbouring invocations of one workgroup, or those that are left. */
  get warpsPerWorkgroup(): number {
    return roundUp(volumeOf(this.workgroupSize), LANES) / LANES;
  }

  #describe(declaration: GlobalVarElem): Variable {
    const { module, source } = this;
    const [group, binding] = ['group', 'binding'].map(
      (name) => module.numberOf(argumentsOf(declaration, name)?.[0]) ?? 0,
    );
    const type = module.typeOf(declaration.name.decl);
    const access = (type.kind === 'texture' ? type.access : declaration.template?.at(1)?.name) ?? 'read';
    const isWritable = access !== 'read';
    const may = (unless: 'read' | 'write'): boolean =>
      type.kind === 'texture' ||
      source.passedOn.has(declaration) ||
      source.accesses.some(({ variable, kind }) => variable === declaration && kind !== unless);
    return {
      declaration,
      name: nameOf(declaration.name.decl),
      group,
      binding,
      isRead: access === 'read' || (access !== 'write' && may('write')),
      isWritten: isWritable && may('read'),
      isWritable,
    };
  }
}
