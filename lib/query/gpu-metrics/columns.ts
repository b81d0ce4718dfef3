// Sorts the runs of a stretch into those that are taken to have the same rates. Each such set is one unknown of the fit.

import { LazyMap } from '../../util/lazy-map';
import type { Run } from './stretch';

/** The time outside all runs, in which a display still reads memory; and the runs that get no figures. */
export const [IDLE, OTHER] = [0, 1];

/** The sets that take most time get a column for their kernel and shape, and as many again one for their row. */
const MAX_OF_EACH_SORT = 48;

export interface Columns {
  /** For each run. */
  readonly ofRuns: Int32Array;
  /** For each column, the rows of its runs. */
  readonly rows: readonly (readonly object[])[];
}

class RunSet {
  ns = 0;
  readonly indices: number[] = [];
}

export function columnsOf(runs: readonly Run[]): Columns {
  const ofRuns = new Int32Array(runs.length).fill(OTHER);
  const rows: (readonly object[])[] = [[], []];
  const assign = (setOf: (run: Run, create: () => RunSet) => RunSet): void => {
    const sets: RunSet[] = [];
    const create = (): RunSet => sets[sets.push(new RunSet()) - 1];
    runs.forEach((run, index) => {
      if (ofRuns[index] !== OTHER || run.rows.length === 0) return;
      const set = setOf(run, create);
      set.ns += run.endNs - run.startNs;
      set.indices.push(index);
    });
    for (const { indices } of sets.sort((a, b) => b.ns - a.ns).slice(0, MAX_OF_EACH_SORT)) {
      for (const index of indices) ofRuns[index] = rows.length;
      rows.push(runs[indices[0]].rows);
    }
  };

  const byShape = new LazyMap((_: object) => new LazyMap((_: unknown) => new Map<number, RunSet>()));
  assign((run, create) => getOrCreate(byShape.of(run.rows[0]).of(run.name), run.shapeKey, create));
  const byRow = new Map<object, RunSet>();
  assign((run, create) => getOrCreate(byRow, run.rows[0], create));
  return { ofRuns, rows };
}

function getOrCreate<Key>(sets: Map<Key, RunSet>, key: Key, create: () => RunSet): RunSet {
  return sets.get(key) ?? sets.set(key, create()).get(key)!;
}
