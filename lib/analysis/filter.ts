import { memoize } from '../util/memoize';
import { Batch } from '../model/batch';
import type { NameInfo } from '../model/catalog';
import type { Columns, Slice } from '../model/columns';
import { nameContains } from '../model/launch';

/** The rows of a batch, timed or not, for which `keeps` holds. It is called once for each row, in order. */
export function keepRows(batch: Batch, keeps: (columns: Columns, row: number) => boolean): Slice[] {
  const slices: Slice[] = [];
  for (const { columns, from, to } of batch.countedSlices) {
    for (let start = from, i = from; i <= to; i++) {
      if (i < to && keeps(columns, i)) continue;
      if (i > start) slices.push({ columns, from: start, to: i });
      start = i + 1;
    }
  }
  return slices;
}

/** Returns a function that reduces a batch to the zones whose name or entry point contains `text`. */
export function nameFilter(text: string): (batch: Batch) => Batch {
  return (batch) => {
    // An entry point may arrive in a later batch, so no answer is kept for longer than one.
    const matches = memoize((name: NameInfo) => nameContains(name, text));
    const { catalog, warnings, dropped, evicted, complete } = batch;
    const parts = keepRows(batch, (columns, row) =>
      matches(catalog.tracks[columns.track[row]].process.names[columns.name[row]]),
    );
    const marks = batch.marks.filter((mark) => mark.type !== 'window' || matches(mark.name));
    return new Batch(catalog, { parts, marks, warnings, dropped, evicted }, complete);
  };
}
