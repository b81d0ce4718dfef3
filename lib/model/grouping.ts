// Sorts zones into the groups that become the rows of the HTML report's table and of a diff.

import type { Kind } from '../format/records';
import type { Batch } from './batch';
import type { Track } from './catalog';
import type { Columns } from './columns';

/**
 * Gives the name of the group that a zone belongs to, or undefined to leave the zone out. It is called for every
 * zone, so a key that builds its text should cache it.
 */
export type GroupKey = (track: Track, columns: Columns, row: number) => string | undefined;

/** Groups zones by the text of their name, whichever process or line of source they come from. */
export const byName: GroupKey = (track, columns, row) => track.process.names[columns.name[row]].text;

/** Accumulates something about the zones of one group. */
export interface ZoneAccumulator {
  addZone(track: Track, columns: Columns, row: number): void;
}

/**
 * Keeps an accumulator for each name that the key gives and each kind of zone. Kinds are never mixed, because a zone
 * often lies inside one of another kind, and their sum would count that time twice.
 */
export class ZoneGroups<Group extends ZoneAccumulator> {
  /** Each array is indexed by kind, and has holes. */
  readonly #byName = new Map<string, Group[]>();

  constructor(
    private readonly key: GroupKey,
    private readonly createGroup: (name: string, kind: Kind) => Group,
  ) {}

  /** Pass the batch's `countedSlices` if the groups want untimed zones too. */
  add({ slices: timed, catalog }: Batch, slices = timed): void {
    for (const { columns, from, to } of slices) {
      for (let row = from; row < to; row++) {
        const track = catalog.tracks[columns.track[row]];
        const name = this.key(track, columns, row);
        if (name !== undefined) this.get(name, columns.kind[row]).addZone(track, columns, row);
      }
    }
  }

  /** Returns a group, and creates it if it is new. */
  get(name: string, kind: Kind): Group {
    let byKind = this.#byName.get(name);
    if (!byKind) this.#byName.set(name, (byKind = []));
    return (byKind[kind] ??= this.createGroup(name, kind));
  }

  /** All groups, in the order in which their names first appeared, and then by kind. */
  list(): Group[] {
    return [...this.#byName.values()].flat();
  }
}
