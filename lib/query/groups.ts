// Sorts zones into groups by any keys. The rows of every table are such groups.

import { type Kind, KINDS } from '../format/records';
import { isGpuWork } from '../model/kinds';
import { LazyMap } from '../util/lazy-map';
import { ByName } from './by-name';
import { createKey, isByName, type Key, type SummaryKey } from './keys';
import type { Accumulator } from './totals';
import { UnsampledEstimate } from './unsampled-estimate';
import type { WorkRow } from './work';

/**
 * Which zones the groups hold.
 * - work: only GPU work, with each moment of it in one group, so that the groups add up.
 * - everyKind: all zones. Each kind is kept apart, because a zone often lies inside one of another kind.
 */
export type Coverage = 'work' | 'everyKind';

export interface Group<Contents> {
  /** Its place in `ZoneGroups.all`. */
  readonly index: number;
  /** One for each key. */
  readonly values: readonly unknown[];
  /** Undefined once the group holds several kinds. */
  kind: Kind | undefined;
  readonly contents: Contents;
}

const NO_WORK =
  'The trace has no dispatches, copies or render passes to sort into rows. Leave out --by, or if the program ran ' +
  'some, record it with --detail dispatch.';

/** A tree that leads from the value of each key in turn to a group. */
class Branch<Contents> {
  #next: LazyMap<unknown, Branch<Contents>> | undefined;
  /** Indexed by kind. Groups of work have only the first. */
  readonly groups: (Group<Contents> | undefined)[] = [];

  constructor(readonly values: readonly unknown[] = []) {}

  follow(value: unknown): Branch<Contents> {
    return (this.#next ??= this.#createNext()).of(value);
  }

  #createNext(): LazyMap<unknown, Branch<Contents>> {
    return new LazyMap((value) => new Branch([...this.values, value]));
  }
}

export function kindOf({ kind }: Group<unknown>): string {
  return kind === undefined ? 'mixed' : KINDS[kind];
}

export class ZoneGroups<Contents extends Accumulator<WorkRow>> {
  /** In the order of their first zones. */
  readonly all: Group<Contents>[] = [];
  readonly #root = new Branch<Contents>();
  readonly #values: unknown[];
  /** The branch of each name, if no key looks at more than the name. */
  readonly #shortcuts: ByName<{ branch?: Branch<Contents> }> | undefined;
  /** The place among the keys of the one that tells labels apart, or -1. */
  readonly #scopeKey: number;
  /** Every zone is in the group of its name and kind. */
  readonly #isPlain: boolean;
  readonly #peers = new UnsampledEstimate();
  #hasOtherZones = false;

  constructor(
    readonly keys: readonly Key[],
    private readonly coverage: Coverage,
    private readonly create: () => Contents,
    /** The keys still see the zones that it leaves out, so that it changes no other zone's position. */
    private readonly keeps?: (zone: WorkRow) => boolean,
  ) {
    this.#values = keys.map(() => undefined);
    if (keys.every(({ followsName }) => followsName)) this.#shortcuts = new ByName(() => ({}));
    this.#isPlain = this.#shortcuts !== undefined && coverage === 'everyKind' && !keeps;
    this.#scopeKey = keys.findIndex(({ namesScopes }) => namesScopes);
  }

  /** Returns the zone's group, unless it is in none. */
  add(zone: WorkRow): Group<Contents> | undefined {
    // This is the path of nearly every zone of the default table. It is apart so that it is inlined.
    const isPlain = this.#isPlain && zone.weight === 0 && zone.isTimed;
    const group = isPlain ? this.#shortcuts!.of(zone).branch?.groups[zone.kind] : undefined;
    if (!group) return this.#addByKeys(zone);
    group.contents.add(zone, zone.busyNs, zone.selfNs);
    return group;
  }

  #addByKeys(zone: WorkRow): Group<Contents> | undefined {
    const isOfWork = this.coverage === 'work';
    if (isOfWork && !isGpuWork(zone.kind)) return void (this.#hasOtherZones = true);
    if (isOfWork && zone.onlyHoldsWork) return undefined;
    if (!zone.isTimed) zone.peers = this.#peers;
    else if (zone.weight !== 0)
      this.#peers.add(zone, isOfWork ? zone.workNs : zone.busyNs, isOfWork ? zone.workSelfNs : zone.selfNs);
    const shortcut = this.#shortcuts?.of(zone);
    const values = this.#values;
    if (!shortcut?.branch) for (let i = 0; i < values.length; i++) values[i] = this.keys[i].of(zone);
    if (this.keeps && !this.keeps(zone)) return undefined;
    const branch = shortcut ? (shortcut.branch ??= this.#branchOf(values)) : this.#branchOf(values);
    if (!isOfWork) return this.#addTo(branch, zone, zone.busyNs, zone.selfNs);
    if (zone.innerScopesNs === 0 || this.#scopeKey < 0)
      return this.#addTo(branch, zone, zone.workNs, zone.workSelfNs);
    for (const { name, selfNs } of zone.innerScopes)
      this.#addTo(this.#branchOf(values.with(this.#scopeKey, name)), zone, selfNs, selfNs);
    return this.#addTo(branch, zone, zone.workNs - zone.innerScopesNs, zone.selfNs);
  }

  /** For each of `all`, its values as a table shows them. Call it after the last zone. */
  shownValues(): unknown[][] {
    const rowNames = this.keys.map((key) => key.rowNames?.());
    return this.all.map(({ values }) => values.map((value, i) => rowNames[i]?.get(value) ?? value));
  }

  /** The name of the row of each of `all`. */
  names(): string[] {
    const textOf = (value: unknown): string =>
      typeof value === 'object' ? JSON.stringify(value) : `${value as string}`;
    return this.shownValues().map((values) => values.map(textOf).join(' / '));
  }

  /** Says what to do if the trace lacks what the groups were to be told apart by. */
  advice(): string[] {
    if (this.all.length === 0) return this.#hasOtherZones ? [NO_WORK] : [];
    return this.keys.flatMap(({ unknown }, i) =>
      unknown && this.all.every(({ values }) => values[i] === unknown.value) ? [unknown.advice] : [],
    );
  }

  #branchOf(values: unknown[]): Branch<Contents> {
    let branch = this.#root;
    for (let i = 0; i < values.length; i++) branch = branch.follow(values[i]);
    return branch;
  }

  #addTo(branch: Branch<Contents>, zone: WorkRow, totalNs: number, selfNs: number): Group<Contents> {
    const { kind } = zone;
    const group = (branch.groups[this.coverage === 'work' ? 0 : kind] ??= this.#newGroup(
      branch.values,
      kind,
    ));
    if (group.kind !== kind) group.kind = undefined;
    group.contents.add(zone, totalNs, selfNs);
    return group;
  }

  #newGroup(values: readonly unknown[], kind: Kind): Group<Contents> {
    const group = { index: this.all.length, values, kind, contents: this.create() };
    this.all.push(group);
    return group;
  }
}

/** The groups of a table by these keys. By the name alone it has all kinds of zone, and otherwise only the work. */
export function groupsBy<Contents extends Accumulator<WorkRow>>(
  by: readonly SummaryKey[],
  create: () => Contents,
  keeps?: (zone: WorkRow) => boolean,
): ZoneGroups<Contents> {
  return new ZoneGroups(by.map(createKey), isByName(by) ? 'everyKind' : 'work', create, keeps);
}
