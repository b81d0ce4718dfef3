// Adds up GPU time by the zones and labels around it. A zone finishes after those inside it, so the tree grows from its
// leaves: what has finished waits until the zone around it comes and takes it.

import type { Kind } from '../../format/records';
import type { NameInfo, Track } from '../../model/catalog';
import type { Stack } from '../../model/stacks';

/** What the zones of one node have in common. Equal ones are the same object. */
export interface ZoneLabel {
  readonly name: NameInfo;
  readonly kind: Kind;
  readonly stack: Stack | undefined;
}

export type Children = Map<ZoneLabel, ZoneNode>;

/** Where one zone ran. */
export interface ZonePlace {
  readonly track: Track;
  readonly startNs: number;
  readonly durationNs: number;
}

/** A copy that outlives the loop over a batch's zones. */
export function placeOfZone({ track, startNs, durationNs }: ZonePlace): ZonePlace {
  return { track, startNs, durationNs };
}

export function longerOf(a: ZonePlace | undefined, b: ZonePlace | undefined): ZonePlace | undefined {
  return (b?.durationNs ?? -1) > (a?.durationNs ?? -1) ? b : a;
}

export class ZoneNode {
  count = 0;
  selfNs = 0;
  /** The sum of the first guesses at its untimed zones. It only says which part of the final estimate is this node's. */
  untimedWeight = 0;
  longest: ZonePlace | undefined;
  children: Children | undefined;
}

export function nodeOf(children: Children, label: ZoneLabel): ZoneNode {
  let node = children.get(label);
  if (!node) children.set(label, (node = new ZoneNode()));
  return node;
}

/** Adds the nodes of `from` to those of `into`, and returns the sum. Neither may be used afterwards. */
export function merge(into: Children | undefined, from: Children | undefined): Children | undefined {
  if (!into || !from) return into ?? from;
  // Zones may be nested deeper than the call stack allows.
  const pairs = [[into, from]];
  for (const [target, source] of pairs) {
    for (const [label, node] of source) {
      const known = target.get(label);
      if (!known) {
        target.set(label, node);
        continue;
      }
      known.count += node.count;
      known.selfNs += node.selfNs;
      known.longest = longerOf(known.longest, node.longest);
      known.untimedWeight += node.untimedWeight;
      if (known.children && node.children) pairs.push([known.children, node.children]);
      else known.children ??= node.children;
    }
  }
  return into;
}

interface Level {
  readonly depth: number;
  readonly startNs: number;
  readonly children: Children;
}

/**
 * The finished zones of one queue that wait for an enclosing zone of one name. They are kept apart by depth, because a
 * zone may lie in another of the same name.
 */
export class WaitingZones {
  /** Each is deeper than the one before. */
  readonly #levels: Level[] = [];

  /** The nodes to which to add a zone that has just finished. */
  at(depth: number, startNs: number): Children {
    const levels = this.#levels;
    let deeper: Children | undefined;
    while (levels.length > 0 && levels[levels.length - 1].depth > depth) {
      const level = levels.pop()!;
      deeper = merge(level.children, deeper);
      startNs = level.startNs;
    }
    if (levels.at(-1)?.depth !== depth) levels.push({ depth, startNs, children: new Map() });
    return merge(levels[levels.length - 1].children, deeper)!;
  }

  /**
   * Removes what lies inside a zone. Depth alone does not tell: an untimed zone has the depth of its label, and work
   * may be submitted further out than the window in which it was encoded.
   */
  takeInside(depth: number, startNs: number): Children | undefined {
    let inside: Children | undefined;
    for (let last = this.#levels.at(-1); last; last = this.#levels.at(-1)) {
      if (last.depth <= depth && last.startNs < startNs) break;
      inside = merge(this.#levels.pop()!.children, inside);
    }
    return inside;
  }
}
