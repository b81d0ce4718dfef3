// Gives a span type to each combination of rows that some zone is in. That is how the page finds the zones of a row,
// and the rows of a zone.

import { type Kind, KINDS } from '../../format/records';
import type { NameInfo } from '../../model/catalog';
import type { SourceLocation } from '../../model/types';
import { SpanRole, type SpanType } from './data';
import { describeSource, shown, type SpanTypes } from './span-types';

export interface ZoneType {
  /** Its index among the span types. */
  readonly index: number;
  /** The name of its first zone. The others have the same text and the same kernel. */
  readonly name: NameInfo;
  readonly kind: Kind;
  readonly ids: readonly number[];
  /** Its rows and its kernel are filled in at the end. */
  readonly data: SpanType;
}

export class ZoneTypes {
  readonly list: ZoneType[] = [];
  readonly #byHash = new Map<number, ZoneType[]>();

  constructor(private readonly spanTypes: SpanTypes) {}

  /** `ids` are any numbers that together tell the types apart. The caller may reuse the array. */
  find(ids: readonly number[]): ZoneType | undefined {
    for (const type of this.#byHash.get(hashOf(ids)) ?? []) {
      let same = 0;
      while (same < ids.length && type.ids[same] === ids[same]) same++;
      if (same === ids.length) return type;
    }
    return undefined;
  }

  add(
    ids: readonly number[],
    name: NameInfo,
    kind: Kind,
    groups: string | undefined,
    line: SourceLocation | undefined,
  ): ZoneType {
    const [detail, source, caller] = [
      groups && `${groups} workgroups`,
      describeSource(name.source),
      describeSource(line),
    ];
    const data = {
      role: SpanRole.Gpu,
      name: shown(name.text),
      kind: KINDS[kind],
      detail,
      source,
      caller,
      rows: [],
    };
    const type = { index: this.spanTypes.add(data), name, kind, ids: [...ids], data };
    const hash = hashOf(ids);
    this.#byHash.set(hash, [...(this.#byHash.get(hash) ?? []), type]);
    this.list.push(type);
    return type;
  }
}

/** A hash of 30 bits, which V8 stores without allocating. */
function hashOf(ids: readonly number[]): number {
  let hash = 0;
  for (const id of ids) hash = Math.imul(hash ^ (hash >>> 15) ^ id, 0x9e3779b1);
  return hash >>> 2;
}
