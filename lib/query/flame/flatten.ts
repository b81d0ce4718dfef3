// Turns the tree of zones into the nodes of a flame graph, in which equal names of all processes are one.

import { KINDS } from '../../format/records';
import { nameContains } from '../../model/launch';
import type { SourceLocation } from '../../model/types';
import { functionName } from '../../model/place-names';
import { type Children, longerOf, type ZoneLabel, type ZoneNode, type ZonePlace } from './zone-tree';

/** What stands above the work in a flame graph. With both, the zones come first. */
export interface FlameLevels {
  readonly zones: boolean;
  /** Which part of each stack it has, if any. */
  readonly stacks?: 'frames' | 'outline';
}

export interface FlameNode {
  /** The index of its parent, or -1. */
  readonly parent: number;
  readonly name: string;
  /** The kind of its zones, or "function" for a frame of a JavaScript stack. */
  readonly kind: string;
  readonly source: SourceLocation | undefined;
  /** How many zones it stands for. It is 0 for a function. */
  count: number;
  selfNs: number;
  longest?: ZonePlace;
}

interface Options extends FlameLevels {
  readonly filter: string;
  readonly selfNsOf: (label: ZoneLabel, node: ZoneNode) => number;
}

export function flatten(roots: Children, { zones, stacks, filter, selfNsOf }: Options): FlameNode[] {
  const nodes: FlameNode[] = [];
  const indices = new Map<string, number>();
  const childOf = (parent: number, name: string, kind: string, source?: SourceLocation): number => {
    const key = JSON.stringify([parent, name, kind, source?.file, source?.line]);
    if (!indices.has(key))
      indices.set(key, nodes.push({ parent, name, kind, source, count: 0, selfNs: 0 }) - 1);
    return indices.get(key)!;
  };

  const waiting = [{ children: roots, parent: -1, inMatch: false }];
  for (const { children, parent, inMatch } of waiting) {
    for (const [label, node] of children) {
      const { name, kind, stack } = label;
      const matches = inMatch || nameContains(name, filter);
      let index = parent;
      for (const frame of (stacks && stack?.[stacks].toReversed()) || [])
        index = childOf(index, functionName(frame), 'function', frame);
      index = childOf(index, name.text, KINDS[kind]);
      if (matches) {
        nodes[index].count += node.count;
        nodes[index].selfNs += selfNsOf(label, node);
        nodes[index].longest = longerOf(nodes[index].longest, node.longest);
      }
      if (node.children)
        waiting.push({ children: node.children, parent: zones ? index : parent, inMatch: matches });
    }
  }
  return nodes;
}
