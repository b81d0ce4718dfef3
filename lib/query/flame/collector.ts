// Gathers what a flame graph shows, in memory that grows only with the number of different paths.

import { Kind } from '../../format/records';
import type { NameInfo, Track } from '../../model/catalog';
import { isGpuWork, isNamedScope } from '../../model/kinds';
import { enclosingOf } from '../../model/launch';
import { SEVERAL_ZONES } from '../row-names';
import type { Stack } from '../../model/stacks';
import { UnsampledEstimate } from '../unsampled-estimate';
import { LazyMap } from '../../util/lazy-map';
import { memoize } from '../../util/memoize';
import { ByName } from '../by-name';
import type { ZoneRow } from '../zone-row';
import { flatten, type FlameLevels, type FlameNode } from './flatten';
import {
  type Children,
  merge,
  nodeOf,
  placeOfZone,
  WaitingZones,
  type ZoneLabel,
  type ZoneNode,
} from './zone-tree';

const SEVERAL: NameInfo = { text: SEVERAL_ZONES, source: undefined };

const labelsOf = (name: NameInfo, kind: Kind): LazyMap<Stack | undefined, ZoneLabel> =>
  new LazyMap((stack) => ({ name, kind, stack }));

/** The work of one name and kind. `weight` is the sum of the `untimedWeight` of its nodes. */
class UntimedWork {
  readonly estimate = new UnsampledEstimate();
  weight = 0;
}

class QueueZones {
  /** By the value of the `enclosing` column. */
  readonly byEnclosing = new LazyMap<number, WaitingZones>(() => new WaitingZones());
  /** Windows do not name what encloses them, so they wait by the id of their parent. */
  readonly byParent = new Map<number, Children>();

  /** The nodes to which to add a zone that has just finished. */
  siblingsOf(zone: ZoneRow): Children {
    if (!zone.isWindow) return this.byEnclosing.of(zone.enclosingKey).at(zone.depth, zone.startNs);
    if (!this.byParent.has(zone.parentId)) this.byParent.set(zone.parentId, new Map());
    return this.byParent.get(zone.parentId)!;
  }

  /** Removes what has waited for a zone or a label. */
  takeInside({ nameIndex, depth, startNs, isWindow, id }: ZoneRow): Children | undefined {
    const work = this.byEnclosing.get(nameIndex + 1)?.takeInside(depth, startNs);
    if (!isWindow) return work;
    const windows = this.byParent.get(id);
    this.byParent.delete(id);
    return merge(windows, work);
  }
}

export class FlameCollector {
  /** A limit on the overhead left some work untimed, so its times are estimates. */
  estimated = false;
  hasStacks = false;

  #queues = new LazyMap<Track, QueueZones>(() => new QueueZones());
  readonly #roots: Children = new Map();
  /** Each array is indexed by kind. */
  readonly #labels = new ByName<LazyMap<Stack | undefined, ZoneLabel>[]>(() => []);
  readonly #untimed = memoize((_: NameInfo) => memoize((_: Kind) => new UntimedWork()));

  /**
   * Lists the nodes, each after its parent. Call it after the last batch. With a `filter`, it keeps the zones whose name
   * or entry point contains that text, and all that is inside them.
   */
  nodes(levels: FlameLevels, filter = ''): FlameNode[] {
    this.#collectWaiting();
    const nsPerWeight = memoize(({ estimate, weight }: UntimedWork) => estimate.figures().selfNs / weight);
    const selfNsOf = ({ name, kind }: ZoneLabel, { selfNs, untimedWeight }: ZoneNode): number => {
      // The self time of a zone around untimed work holds that work, which has an estimate of its own.
      if (this.estimated && !isGpuWork(kind)) return 0;
      if (untimedWeight === 0) return selfNs;
      return selfNs + Math.round(untimedWeight * nsPerWeight(this.#untimed(name)(kind)));
    };
    return flatten(this.#roots, { ...levels, filter, selfNsOf });
  }

  addZone(zone: ZoneRow): void {
    const { track, name, kind, selfNs, durationNs, isTimed } = zone;
    const queue = this.#queues.of(track);
    const inside = isNamedScope(kind) ? queue.takeInside(zone) : undefined;
    const isWork = isGpuWork(kind);
    if (!isWork && !inside && selfNs === 0) return;

    const stack = isWork ? zone.stack : undefined;
    this.hasStacks ||= stack !== undefined;
    const node = nodeOf(queue.siblingsOf(zone), this.#labelOf(zone, stack));
    node.count++;
    node.selfNs += selfNs;
    node.children = merge(node.children, inside);
    if (isTimed && durationNs > (node.longest?.durationNs ?? -1)) node.longest = placeOfZone(zone);
    if (!isWork || !track.cost.sampled) return;

    const untimed = this.#untimed(name)(kind);
    untimed.estimate.add(zone, selfNs, selfNs);
    if (isTimed) return;
    this.estimated = true;
    // The guess is 0 until one of its name has been timed.
    const weight = Math.max(1, untimed.estimate.guessNs(zone));
    node.untimedWeight += weight;
    untimed.weight += weight;
  }

  #labelOf(zone: ZoneRow, stack: Stack | undefined): ZoneLabel {
    return (this.#labels.of(zone)[zone.kind] ??= labelsOf(zone.name, zone.kind)).of(stack);
  }

  /** What still waits has no zone around it, or one that never finished. */
  #collectWaiting(): void {
    for (const [{ process }, { byEnclosing, byParent }] of this.#queues) {
      for (const windows of byParent.values()) merge(this.#roots, windows);
      for (const [enclosing, waiting] of byEnclosing) {
        const inside = waiting.takeInside(-1, -Infinity);
        if (enclosing === 0) merge(this.#roots, inside);
        else if (inside) {
          const label = {
            name: enclosingOf(process, enclosing) ?? SEVERAL,
            kind: Kind.Zone,
            stack: undefined,
          };
          const node = nodeOf(this.#roots, label);
          node.children = merge(node.children, inside);
        }
      }
    }
    this.#queues = new LazyMap(() => new QueueZones());
  }
}
