// Gathers what a flame graph shows, in memory that grows only with the number of different paths.

import { Kind } from '../../format/records';
import type { Batch } from '../../model/batch';
import type { NameInfo, Track } from '../../model/catalog';
import { type Columns, RowFlags } from '../../model/columns';
import { isGpuWork, isNamedScope } from '../../model/kinds';
import { enclosingOf } from '../../model/launch';
import { SEVERAL_ZONES } from '../../model/row-names';
import { type Stack, stackOf } from '../../model/stacks';
import { UntimedEstimate } from '../../model/untimed-estimate';
import { memoize } from '../../util/memoize';
import { flatten, type FlameLevels, type FlameNode } from './flatten';
import { type Children, merge, nodeOf, WaitingZones, type ZoneLabel, type ZoneNode } from './zone-tree';

const SEVERAL: NameInfo = { text: SEVERAL_ZONES, source: undefined };

class QueueZones {
  /** By the value of the `enclosing` column. */
  readonly byEnclosing = new Map<number, WaitingZones>();
  /** Windows do not name what encloses them, so they wait by the id of their parent. */
  readonly byParent = new Map<number, Children>();

  /** The nodes to which to add a zone that has just finished. */
  siblingsOf(columns: Columns, row: number): Children {
    if (columns.flags[row] & RowFlags.Window) {
      const parentId = columns.parentId[row];
      if (!this.byParent.has(parentId)) this.byParent.set(parentId, new Map());
      return this.byParent.get(parentId)!;
    }
    let waiting = this.byEnclosing.get(columns.enclosing[row]);
    if (!waiting) this.byEnclosing.set(columns.enclosing[row], (waiting = new WaitingZones()));
    return waiting.at(columns.depth[row], columns.startNs[row]);
  }

  /** Removes what has waited for a zone or a label. */
  takeInside(columns: Columns, row: number): Children | undefined {
    const work = this.byEnclosing
      .get(columns.name[row] + 1)
      ?.takeInside(columns.depth[row], columns.startNs[row]);
    if (!(columns.flags[row] & RowFlags.Window)) return work;
    const windows = this.byParent.get(columns.id[row]);
    this.byParent.delete(columns.id[row]);
    return merge(windows, work);
  }
}

export class FlameCollector {
  /** A limit on the overhead left some work untimed, so its times are estimates. */
  estimated = false;
  hasStacks = false;

  readonly #queues = new Map<Track, QueueZones>();
  readonly #roots: Children = new Map();
  readonly #labels = memoize((name: NameInfo) =>
    memoize((kind: Kind) => memoize((stack: Stack | undefined): ZoneLabel => ({ name, kind, stack }))),
  );
  readonly #untimed = memoize<NameInfo, { estimate: UntimedEstimate; weight: number }>(() => ({
    estimate: new UntimedEstimate(),
    weight: 0,
  }));

  add({ countedSlices, catalog }: Batch): void {
    for (const { columns, from, to } of countedSlices) {
      for (let row = from; row < to; row++) this.#addZone(catalog.tracks[columns.track[row]], columns, row);
    }
  }

  /**
   * Lists the nodes, each after its parent. Call it after the last batch. With a `filter`, it keeps the zones whose name
   * or entry point contains that text, and all that is inside them.
   */
  nodes(levels: FlameLevels, filter = ''): FlameNode[] {
    this.#collectWaiting();
    const nsPerWeight = memoize((name: NameInfo) => {
      const { estimate, weight } = this.#untimed(name);
      return estimate.figures().selfNs / weight;
    });
    const selfNsOf = ({ name, kind }: ZoneLabel, { selfNs, untimedWeight }: ZoneNode): number => {
      // The self time of a zone around untimed work holds that work, which has an estimate of its own.
      if (this.estimated && !isGpuWork(kind)) return 0;
      return selfNs + (untimedWeight > 0 ? Math.round(untimedWeight * nsPerWeight(name)) : 0);
    };
    return flatten(this.#roots, { ...levels, filter, selfNsOf });
  }

  #addZone(track: Track, columns: Columns, row: number): void {
    let queue = this.#queues.get(track);
    if (!queue) this.#queues.set(track, (queue = new QueueZones()));
    const kind: Kind = columns.kind[row];
    const selfNs = columns.selfNs[row];
    const inside = isNamedScope(kind) ? queue.takeInside(columns, row) : undefined;
    const isWork = isGpuWork(kind);
    if (!isWork && !inside && selfNs === 0) return;

    const name = track.process.names[columns.name[row]];
    const stack = isWork ? stackOf(track.process, columns.stack[row]) : undefined;
    this.hasStacks ||= stack !== undefined;
    const node = nodeOf(queue.siblingsOf(columns, row), this.#labels(name)(kind)(stack));
    node.count++;
    node.selfNs += selfNs;
    node.children = merge(node.children, inside);
    const isTimed = !(columns.flags[row] & RowFlags.Untimed);
    if (isTimed && columns.durationNs[row] > (node.longest?.durationNs ?? -1))
      node.longest = { track, startNs: columns.startNs[row], durationNs: columns.durationNs[row] };
    if (!isWork || !track.cost.sampled) return;

    const untimed = this.#untimed(name);
    untimed.estimate.add(name, selfNs, selfNs, columns, row);
    if (isTimed) return;
    this.estimated = true;
    // The guess is 0 until one of its name has been timed.
    const weight = Math.max(1, untimed.estimate.guessNs(name, columns, row));
    node.untimedWeight += weight;
    untimed.weight += weight;
  }

  /** What still waits has no zone around it, or one that never finished. */
  #collectWaiting(): void {
    for (const [{ process }, { byEnclosing, byParent }] of this.#queues) {
      for (const windows of byParent.values()) merge(this.#roots, windows);
      for (const [enclosing, waiting] of byEnclosing) {
        const inside = waiting.takeInside(-1, -Infinity);
        if (enclosing === 0) merge(this.#roots, inside);
        else if (inside) {
          const label = this.#labels(enclosingOf(process, enclosing) ?? SEVERAL)(Kind.Zone)(undefined);
          const node = nodeOf(this.#roots, label);
          node.children = merge(node.children, inside);
        }
      }
    }
    this.#queues.clear();
  }
}
