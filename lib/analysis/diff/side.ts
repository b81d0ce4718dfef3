import { mean } from '../../stats/estimate';
import { amountOf, type Basis, type DiffInput, type InputRow, runsPer } from './input';
import { type Sum, trimmed } from './sum-ratio';
import type { SideFacts } from './types';

/** One row, in all the inputs of a side. */
export interface SideRow {
  key: string;
  first: InputRow;
  /** An input that lacks the row has no entry. */
  all: InputRow[];
  /** Those from the inputs that the side's figures are the mean of, and the number of those inputs. */
  kept: InputRow[];
  keptInputs: number;
}

/**
 * The inputs of "before" or of "after". Its figures are means over the same inputs, so that those of the rows add up
 * to the total.
 */
export interface Side {
  inputs: DiffInput[];
  /** In the order in which they first ran. */
  rows: Map<string, SideRow>;
  /** The GPU time of each input. */
  sums: Sum[];
  totalNs: number;
  facts: SideFacts;
}

/** The total of a file of measurements is of the rows with the keys `common`. */
export function sideOf(inputs: DiffInput[], per: Basis, common: string[]): Side {
  const sums = inputs.map(({ trace, rows }): Sum => {
    const terms = runsPer(per, trace?.partsOfTotal ?? common.flatMap((key) => rows.get(key)!.shapes));
    return { ns: trace?.totalNs[per] ?? amountOf(terms).ns, terms };
  });
  const kept = trimmed(sums, ({ ns }) => ns);
  const rows = new Map<string, SideRow>();
  for (const [i, input] of inputs.entries()) {
    for (const [key, row] of input.rows) {
      if (!rows.has(key)) rows.set(key, { key, first: row, all: [], kept: [], keptInputs: kept.length });
      rows.get(key)!.all.push(row);
      if (kept.includes(sums[i])) rows.get(key)!.kept.push(row);
    }
  }
  const [{ title, trace, conditions }] = inputs;
  const totalsNs = sums.map(({ ns }) => ns);
  const facts = { title, commands: trace?.commands ?? [], device: conditions.device, totalsNs };
  return { inputs, rows, sums, totalNs: mean(kept.map(({ ns }) => ns)), facts };
}
