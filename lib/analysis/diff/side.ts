import { mean } from '../../stats/estimate';
import {
  type Amount,
  amountOf,
  type DiffInput,
  type InputRow,
  type Scope,
  type Shape,
  type ShapeRuns,
} from './input';
import { trimmed } from './sum-ratio';
import type { SideFacts } from './types';

/** One row, in all the inputs of a side. */
export class SideRow {
  /** It is not empty. An input that lacks the row has no entry. */
  readonly all: InputRow[] = [];
  /** Those from the inputs that the side's figures are the mean of. */
  readonly #kept: InputRow[] = [];

  constructor(
    readonly key: string,
    private readonly scope: Scope,
    private readonly keptInputs: number,
  ) {}

  get first(): InputRow {
    return this.all[0];
  }

  add(row: InputRow, isKept: boolean): void {
    this.all.push(row);
    if (isKept) this.#kept.push(row);
  }

  /** The same row, added up over all of each input. */
  inWholeProgram(): SideRow {
    const whole = new SideRow(this.key, 'program', this.keptInputs);
    for (const row of this.all) whole.add(row, this.#kept.includes(row));
    return whole;
  }

  /** The runs of a mean input. */
  amount(): Amount {
    return this.#meanAmount(this.#kept.flatMap(({ shapes }) => shapes));
  }

  /** The same for each shape that has runs in the scope. */
  amountsByShape(): Map<string, Amount & Shape> {
    const groups = byShape(
      this.#kept.flatMap(({ shapes }) => shapes).filter((runs) => runs[this.scope].count),
    );
    return new Map([...groups].map(([shape, runs]) => [shape, { ...runs[0], ...this.#meanAmount(runs) }]));
  }

  #meanAmount(shapes: ShapeRuns[]): Amount {
    const { count, ns } = amountOf(shapes, this.scope);
    return { count: count / this.keptInputs, ns: ns / this.keptInputs };
  }
}

export function byShape(all: ShapeRuns[]): Map<string, ShapeRuns[]> {
  const groups = new Map<string, ShapeRuns[]>();
  for (const runs of all) {
    if (!groups.get(runs.shape)?.push(runs)) groups.set(runs.shape, [runs]);
  }
  return groups;
}

/**
 * The inputs of "before" or of "after". Its figures are means over the same inputs, so that those of the rows add up
 * to the total.
 */
export class Side {
  /** In the order in which they first ran. */
  readonly rows = new Map<string, SideRow>();
  readonly totalNs: number;
  readonly facts: SideFacts;

  constructor(
    readonly inputs: DiffInput[],
    scope: Scope,
    totalOf: (input: DiffInput) => number,
  ) {
    const kept = trimmed(inputs, totalOf);
    this.totalNs = mean(kept.map(totalOf));
    const [{ title, trace, conditions }] = inputs;
    this.facts = {
      title,
      commands: trace?.commands ?? [],
      device: conditions.device,
      totalsNs: inputs.map(totalOf),
    };
    for (const input of inputs) {
      const isKept = kept.includes(input);
      for (const [key, row] of input.rows) {
        if (!this.rows.has(key)) this.rows.set(key, new SideRow(key, scope, kept.length));
        this.rows.get(key)!.add(row, isKept);
      }
    }
  }
}
