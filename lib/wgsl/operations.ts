// Finds what each part of a kernel's source does when it runs once. How often it runs is left to counting-copy.ts.

import type {
  BlockElem,
  DeclarationElem,
  ExpressionElem,
  FnElem,
  ForElem,
  FunctionCallExpression,
  GlobalVarElem,
  IfElem,
  Statement,
  Type,
} from '../util/bundled/wesl';
import { type Cost, costOfBuiltin, costOfOperator } from './counts';
import { MemoryLayout } from './memory-layout';
import { nameOfCallee, type Span, type WgslModule } from './module';

/** Code whose parts all run equally often. */
export type Region =
  | { readonly kind: 'statements'; readonly start: number }
  | { readonly kind: 'condition'; readonly node: Span }
  /** The last part of a `for`, where no counter fits. It runs once for each of `rounds`, less one for each of `entries`. */
  | { readonly kind: 'update'; readonly rounds: number; readonly entries: number };

export interface Operation {
  readonly region: number;
  readonly line: number;
  readonly cost: Cost;
}

/** An index that only the running shader knows. */
export interface Index {
  readonly node: ExpressionElem;
  readonly stride: number;
  readonly into: Type;
}

/** Some memory in a storage buffer or of the workgroup. Its address is `offset` plus each index times its stride. */
interface Place {
  readonly space: 'storage' | 'workgroup';
  /** Undefined behind a pointer that a function was given. */
  readonly variable: GlobalVarElem | undefined;
  readonly type: Type;
  readonly offset: number;
  readonly indices: readonly Index[];
  /** A swizzle takes the whole vector, so nothing after it narrows the place. */
  readonly isSwizzled?: boolean;
}

export interface Access extends Place {
  readonly kind: 'read' | 'write' | 'atomic';
  readonly bytes: number;
  readonly region: number;
  readonly line: number;
  /** The expression that names the memory. For an atomic it is the pointer. */
  readonly node: ExpressionElem;
}

const COUNT_OF_ACCESS = {
  storage: { read: 'bytesRead', write: 'bytesWritten' },
  workgroup: { read: 'workgroupBytesRead', write: 'workgroupBytesWritten' },
} as const;

const isMemory = (space: string | undefined): space is Place['space'] =>
  space === 'storage' || space === 'workgroup';

export class KernelOperations {
  readonly regions: Region[] = [];
  readonly operations: Operation[] = [];
  readonly accesses: Access[] = [];
  /** The variables of which a pointer goes to a function, which may do anything with it. */
  readonly passedOn = new Set<GlobalVarElem>();
  /** The bodies of each function's loops. */
  readonly loops = new Map<FnElem, BlockElem[]>();
  /** Some loop does not simply count, so other data may keep it from ending. */
  hasOpenLoop = false;
  readonly layout: MemoryLayout;

  readonly #pointers = new Map<DeclarationElem, Place | undefined>();
  /** Gives the number of the region that is being read. A region that does nothing never gets one. */
  #region = (): number => 0;
  #jumps = 0;
  #loops: BlockElem[] = [];

  constructor(
    private readonly module: WgslModule,
    entry: FnElem,
  ) {
    this.layout = new MemoryLayout(module);
    for (const each of module.usedBy(entry)) {
      if (each.kind !== 'fn') continue;
      this.loops.set(each, (this.#loops = []));
      this.#block(each.body);
    }
  }

  #newRegion(describe: () => Region): () => number {
    let index: number | undefined;
    return () => (index ??= this.regions.push(describe()) - 1);
  }

  #within(region: () => number, read: () => void): void {
    const outer = this.#region;
    this.#region = region;
    read();
    this.#region = outer;
  }

  #add(node: Span, cost: Cost): void {
    if (cost && Object.keys(cost).length === 0) return;
    this.operations.push({ region: this.#region(), line: this.module.lineOf(node), cost });
  }

  /** Returns the region of its first statement. */
  #block({ body, end }: BlockElem): () => number {
    const from = (index: number): (() => number) =>
      this.#newRegion(() => ({ kind: 'statements', start: body[index]?.start ?? end - 1 }));
    const first = from(0);
    this.#within(first, () =>
      body.forEach((statement, index) => {
        const jumps = this.#jumps;
        this.#statement(statement);
        // Some invocations may not come back from it.
        if (this.#jumps > jumps) this.#region = from(index + 1);
      }),
    );
    return first;
  }

  #condition(node: ExpressionElem): () => number {
    const region = this.#newRegion(() => ({ kind: 'condition', node }));
    this.#within(region, () => this.#value(node));
    return region;
  }

  #if({ body, else: other }: IfElem): void {
    this.#block(body);
    if (other?.kind === 'block') this.#block(other);
    if (other?.kind !== 'if') return;
    this.#condition(other.condition);
    this.#if(other);
  }

  #isCounting({ condition, update }: ForElem): boolean {
    if (!condition || !update) return false;
    return update.kind === 'assign'
      ? update.op.value !== '=' && this.module.isConstant(update.rhs)
      : update.kind !== 'call';
  }

  #for({ init, condition, update, body }: ForElem): void {
    if (init) this.#statement(init);
    const entries = this.#region;
    const [tests, bodies] = [condition && this.#condition(condition), this.#block(body)];
    const describe = (): Region => ({ kind: 'update', rounds: (tests ?? bodies)(), entries: entries() });
    if (update) this.#within(this.#newRegion(describe), () => this.#statement(update));
  }

  #statement(node: Statement): void {
    if (node.kind === 'for' || node.kind === 'while' || node.kind === 'loop') {
      this.#loops.push(node.body);
      this.hasOpenLoop ||= !(node.kind === 'for' && this.#isCounting(node));
    }
    switch (node.kind) {
      case 'block':
        return void this.#block(node);
      case 'loop':
      case 'continuing':
        return void this.#block(node.body);
      case 'if':
        this.#value(node.condition);
        return this.#if(node);
      case 'for':
        return this.#for(node);
      case 'while':
        this.#condition(node.condition);
        return void this.#block(node.body);
      case 'switch':
        this.#value(node.selector);
        return node.clauses.forEach(({ body }) => this.#block(body));
      case 'return':
        this.#jumps++;
        return this.#value(node.value);
      case 'break':
        this.#jumps++;
        return this.#value(node.condition);
      case 'continue':
        return void this.#jumps++;
      case 'let':
        if (node.init && this.module.typeOf(node.init).kind === 'ptr')
          return void this.#pointers.set(node, this.#place(node.init));
        return this.#value(node.init);
      case 'var':
        return this.#value(node.init);
      case 'call':
        return this.#value(node.call);
      case 'increment':
      case 'decrement':
        return this.#assign(node.target, { integerOps: 1 });
      case 'assign': {
        const { lhs, op, rhs } = node;
        this.#value(rhs);
        if (lhs.kind === 'phony') return;
        if (op.value === '=') return this.#access('write', lhs, this.#place(lhs));
        const [left, right] = [this.module.typeOf(lhs), this.module.typeOf(rhs)];
        return this.#assign(lhs, costOfOperator(op.value.slice(0, -1), left, right));
      }
    }
  }

  #assign(target: ExpressionElem, cost: Cost): void {
    const place = this.#place(target);
    this.#access('read', target, place);
    this.#add(target, cost);
    this.#access('write', target, place);
  }

  #access(kind: Access['kind'], node: ExpressionElem, place: Place | undefined): void {
    if (!place) return;
    const bytes = this.layout.sizeOf(place.type);
    this.#add(node, kind === 'atomic' ? { atomics: 1 } : { [COUNT_OF_ACCESS[place.space][kind]]: bytes });
    this.accesses.push({
      ...place,
      kind,
      bytes,
      node,
      region: this.#region(),
      line: this.module.lineOf(node),
    });
  }

  #value(node: ExpressionElem | undefined): void {
    if (!node) return;
    const place = this.#place(node);
    const isPointer =
      node.kind === 'unary-expression'
        ? node.operator.value === '&'
        : this.module.typeOf(node).kind === 'ptr';
    if (!isPointer) this.#access('read', node, place);
    else if (place?.variable) this.passedOn.add(place.variable);
  }

  /** Reads an expression, but for its last access. Returns the memory that it names or points to, if any. */
  #place(node: ExpressionElem): Place | undefined {
    const { module } = this;
    if (module.isConstant(node)) return undefined;
    switch (node.kind) {
      case 'ref':
        return this.#placeOfName(module.declarationOf(node), module.typeOf(node));
      case 'parenthesized-expression':
        return this.#place(node.expression);
      case 'unary-expression':
        return '&*'.includes(node.operator.value)
          ? this.#place(node.expression)
          : void this.#value(node.expression);
      case 'component-expression': {
        const base = this.#place(node.base);
        this.#value(node.access);
        if (!base || base.isSwizzled) return base;
        const [type, stride] = [module.typeOf(node), this.layout.strideOf(base.type)];
        const known = module.numberOf(node.access);
        return known === undefined
          ? { ...base, type, indices: [...base.indices, { node: node.access, stride, into: base.type }] }
          : { ...base, type, offset: base.offset + known * stride };
      }
      case 'component-member-expression': {
        const [base, { name }] = [this.#place(node.base), node.access];
        if (!base || base.isSwizzled) return base;
        if (base.type.kind !== 'struct' && name.length > 1) return { ...base, isSwizzled: true };
        const offset =
          base.type.kind === 'struct'
            ? this.layout.offsetOf(base.type, name)
            : ('xyzwrgba'.indexOf(name) % 4) * this.layout.strideOf(base.type);
        return { ...base, type: module.typeOf(node), offset: base.offset + offset };
      }
      case 'binary-expression': {
        const { left, operator, right } = node;
        this.#value(left);
        if (operator.value === '&&' || operator.value === '||') this.#condition(right);
        else this.#value(right);
        const [start, end] = operator.span;
        return void this.#add(
          { start, end },
          costOfOperator(operator.value, module.typeOf(left), module.typeOf(right)),
        );
      }
      case 'call-expression':
        return void this.#call(node);
      default:
        return undefined;
    }
  }

  #placeOfName(declaration: DeclarationElem | undefined, type: Type): Place | undefined {
    if (declaration?.kind === 'let') return this.#pointers.get(declaration);
    const variable = declaration?.kind === 'gvar' ? declaration : undefined;
    const [space, held] =
      type.kind === 'ptr' ? [type.space, type.elem] : [variable?.template?.[0].name, type];
    return isMemory(space) ? { space, variable, type: held, offset: 0, indices: [] } : undefined;
  }

  #call(node: FunctionCallExpression): void {
    const { module } = this;
    const [name, [first, ...others]] = [nameOfCallee(node), node.arguments];
    if (module.declarationOf(node)) return node.arguments.forEach((each) => this.#value(each));
    others.forEach((each) => this.#value(each));
    if (name.startsWith('atomic')) return this.#access('atomic', first, this.#place(first));
    if (name === 'arrayLength') return void this.#place(first);
    if (name === 'workgroupUniformLoad') {
      this.#access('read', first, this.#place(first));
      return this.#add(node, { barriers: 1 });
    }
    this.#value(first);
    this.#add(node, costOfBuiltin(name, first && module.typeOf(first), module.typeOf(node)));
  }
}
