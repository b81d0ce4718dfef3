import type { Batch } from './batch';
import type { NameInfo } from '../model/catalog';
import type { Columns, Slice } from '../model/columns';
import { nameContains } from '../model/launch';
import { memoize } from '../util/memoize';
import { forEachZone, type ZoneRow, type Zones } from './zone-row';

/** The zones, timed or not, for which `keeps` holds. It is called once for each, in order. */
export function keepZones(zones: Zones, keeps: (zone: ZoneRow) => boolean): Slice[] {
  const slices: { columns: Columns; from: number; to: number }[] = [];
  forEachZone(zones, (zone) => {
    if (!keeps(zone)) return;
    const last = slices.at(-1);
    if (last?.columns === zone.columns && last.to === zone.row) last.to++;
    else slices.push({ columns: zone.columns, from: zone.row, to: zone.row + 1 });
  });
  return slices;
}

/** Reduces a batch to the zones whose name or entry point contains `text`. */
export function filterByName(batch: Batch, text: string): Batch {
  if (text === '') return batch;
  // An entry point may arrive in a later batch, so no answer is kept for longer than one.
  const matches = memoize((name: NameInfo) => nameContains(name, text));
  return batch.with(
    keepZones(batch, ({ name }) => matches(name)),
    batch.marks.filter((mark) => mark.type !== 'window' || matches(mark.name)),
  );
}
