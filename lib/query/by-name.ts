import type { NameInfo, ProcessInfo } from '../model/catalog';
import { LazyMap } from '../util/lazy-map';
import type { ZoneRow } from './zone-row';

/** A value for each name of each process. It is found by the name's number, which is far faster than a map. */
export class ByName<Value> {
  /** In the order in which they were made. */
  readonly all: Value[] = [];
  readonly #lists = new LazyMap<ProcessInfo, (Value | undefined)[]>(() => []);

  constructor(private readonly create: (name: NameInfo) => Value) {}

  of(zone: ZoneRow): Value {
    return (this.#lists.of(zone.process)[zone.nameIndex] ??=
      this.all[this.all.push(this.create(zone.name)) - 1]);
  }
}
