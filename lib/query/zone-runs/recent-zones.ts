import { Kind } from '../../format/records';
import type { NameInfo } from '../../model/catalog';
import { Contents } from '../contents/contents';
import type { HeldZone, Ingredients } from '../contents/ingredients';
import type { ZoneRow } from '../zone-row';

const MAX_ZONES = 1 << 14;

class Recent implements HeldZone {
  id = 0;
  name!: NameInfo;
  kind = Kind.Zone;
  isTimed = true;
  startNs = NaN;
  selfNs = NaN;
  timestampNs = NaN;
  workgroups = NaN;
  shapeKey = NaN;
  size = NaN;
  estimateNs: number | undefined;
}

/** The latest zones of one queue. A label or a submission comes after the zones inside it, and finds them here. */
export class RecentZones {
  /** The highest id so far of a zone that is not the program's own. */
  lastAutomaticId = 0;
  readonly #ring: Recent[] = [];
  #count = 0;

  add(zone: ZoneRow): void {
    const recent = (this.#ring[this.#count++ % MAX_ZONES] ??= new Recent());
    recent.id = zone.id;
    recent.name = zone.name;
    recent.kind = zone.kind;
    recent.isTimed = zone.isTimed;
    recent.startNs = zone.startNs;
    recent.selfNs = zone.selfNs;
    recent.timestampNs = zone.timestampNs;
    recent.workgroups = zone.workgroups;
    if (!recent.isTimed) {
      recent.shapeKey = zone.shapeKey;
      recent.size = zone.size;
      recent.estimateNs = zone.estimateNs;
    }
    if (zone.kind !== Kind.Zone) this.lastAutomaticId = Math.max(this.lastAutomaticId, recent.id);
  }

  /** The contents of the zone that was added last, or undefined if it has too many. Automatic ids rise as zones begin. */
  contentsOfLast(ingredients: Ingredients): Contents | undefined {
    const contents = new Contents();
    const outer = this.#ring[(this.#count - 1) % MAX_ZONES];
    for (let i = this.#count - 1; i >= 0; i--) {
      if (i < this.#count - MAX_ZONES) return undefined;
      const each = this.#ring[i % MAX_ZONES];
      if (each.kind === Kind.Zone ? each.startNs < outer.startNs : each.id < outer.id) break;
      ingredients.addZone(contents, each);
    }
    return contents;
  }
}
