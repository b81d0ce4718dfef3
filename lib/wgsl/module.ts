// A parsed WGSL module, with the type of each expression and the declaration behind each name.

import {
  type AbstractElem,
  bindIdents,
  type BlockElem,
  childElems,
  type DeclarationElem,
  type DeclIdentElem,
  evalConstExpr,
  type ExpressionElem,
  type FnElem,
  type FunctionCallExpression,
  type HasAttributes,
  parseSrcModule,
  RecordResolver,
  refDecl,
  type RefIdentElem,
  scalarToNumber,
  type Type,
  type TypeContext,
  typeOfDecl,
  typeOfExpr,
} from '../util/bundled/wesl';
import { GpuTracerError } from '../util/errors';
import { firstIndex } from '../util/first-index';
import { memoize } from '../util/memoize';
import { mendPrecedence, mendScopes } from './parser-fixes';

export interface Span {
  readonly start: number;
  readonly end: number;
}

type OfKind<Kind> = Extract<AbstractElem, { kind: Kind }>;

/** These give a value only when the shader runs, whatever their arguments are. */
const NEVER_CONSTANT = /^(subgroup|quad)|Barrier$/;

export const wgslError = (message: string): GpuTracerError => new GpuTracerError('ERR_WGSL', message);

const calleeOf = ({ function: callee }: FunctionCallExpression): RefIdentElem =>
  callee.kind === 'type' ? callee.name.refIdentElem : callee;

export const nameOfCallee = (call: FunctionCallExpression): string => calleeOf(call).ident.originalName;

export const nameOf = ({ ident }: DeclIdentElem): string => ident.originalName;

/** The arguments of an attribute such as `@binding(1)`. It is undefined if the node lacks that attribute. */
export function argumentsOf({ attributes = [] }: HasAttributes, name: string): ExpressionElem[] | undefined {
  for (const { attribute } of attributes) {
    if (attribute.kind === '@attribute' && attribute.name === name)
      return (attribute.params ?? []).map(({ expression }) => expression);
  }
  return undefined;
}

export class WgslModule {
  readonly #declarations: readonly AbstractElem[];
  readonly #context: TypeContext;
  readonly #lineStarts: number[];
  readonly #constants = memoize((node: ExpressionElem) => this.#findConstant(node));

  /** It throws if the code has an error of syntax. */
  constructor(readonly code: string) {
    this.#lineStarts = [0, ...[...code.matchAll(/\n/g)].map(({ index }) => index + 1)];
    const rootAst = parseSrcModule({ modulePath: 'package::main', debugFilePath: 'WGSL', src: code });
    const error = rootAst.diagnostics.find(({ severity }) => severity === 'error');
    if (error) throw wgslError(`line ${this.lineOf(error)}: ${error.message}`);
    mendPrecedence(rootAst.moduleElem);
    mendScopes(rootAst.rootScope);
    const { bindings } = bindIdents({ rootAst, resolver: new RecordResolver({}), accumulateUnbound: true });
    this.#context = { bindings };
    this.#declarations = rootAst.moduleElem.decls;
  }

  declarations<Kind extends AbstractElem['kind']>(kind: Kind): OfKind<Kind>[] {
    return this.#declarations.filter((each): each is OfKind<Kind> => each.kind === kind);
  }

  /** The compute function of this name, or else the only one. */
  entry(name: string): FnElem {
    const all = this.declarations('fn').filter((each) => argumentsOf(each, 'compute'));
    const found = all.find((each) => nameOf(each.name) === name) ?? (all.length === 1 ? all[0] : undefined);
    if (!found) throw wgslError(`it has no @compute function called "${name}"`);
    return found;
  }

  /** Undefined for a name that WGSL itself declares. */
  declarationOf(node: RefIdentElem | FunctionCallExpression): DeclarationElem | undefined {
    return refDecl((node.kind === 'ref' ? node : calleeOf(node)).ident, this.#context.bindings)?.declElem;
  }

  /** The declarations that a function names, itself or through the functions that it calls. */
  usedBy(entry: FnElem): Set<DeclarationElem> {
    const used = new Set<DeclarationElem>([entry]);
    const visit = (node: AbstractElem): void => {
      const declaration = node.kind === 'ref' && this.declarationOf(node);
      if (declaration) used.add(declaration);
      childElems(node).forEach(visit);
    };
    for (const each of used) if (each.kind === 'fn') visit(each.body);
    return used;
  }

  typeOf(node: ExpressionElem | DeclIdentElem): Type {
    return node.kind === 'decl' ? typeOfDecl(node.ident, this.#context) : typeOfExpr(node, this.#context);
  }

  /** The value of a constant number. One that depends on an override has none. */
  numberOf(node: ExpressionElem | undefined): number | undefined {
    const value = node && evalConstExpr(node, this.#context);
    return (value && scalarToNumber(value)) ?? undefined;
  }

  /** Whether the value is known once the pipeline is created, so that no invocation computes it. */
  isConstant(node: ExpressionElem): boolean {
    return this.#constants(node);
  }

  /** The offset just inside a block's opening brace. */
  insideOf({ start, attributes }: BlockElem): number {
    return this.code.indexOf('{', attributes?.at(-1)?.end ?? start) + 1;
  }

  textOf({ start, end }: Span): string {
    return this.code.slice(start, end);
  }

  /** The first line is 1. */
  lineOf({ start }: Pick<Span, 'start'>): number {
    return firstIndex(this.#lineStarts.length, (index) => this.#lineStarts[index] > start);
  }

  #findConstant(node: ExpressionElem): boolean {
    if (node.kind === 'ref') return ['const', 'override'].includes(this.declarationOf(node)?.kind ?? '');
    if (node.kind === 'type') return true;
    if (node.kind !== 'call-expression')
      return childElems(node).every(
        (child) => child.kind === 'name' || this.isConstant(child as ExpressionElem),
      );
    const declaration = this.declarationOf(node);
    const runs = declaration ? declaration.kind === 'fn' : NEVER_CONSTANT.test(nameOfCallee(node));
    return !runs && node.arguments.every((argument) => this.isConstant(argument));
  }
}
