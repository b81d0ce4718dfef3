// The flame graphs of the page.

import type { FlameCollector } from '../../query/flame/collector';
import type { FlameLevels, FlameNode } from '../../query/flame/flatten';
import type { FlameData, FlameNodeData } from './data';
import type { PlaceOf } from './grouping';
import { describeSource, shown } from './span-types';
import type { Tables } from './tables';

/** A graph keeps its widest nodes. The time of the others still counts in the totals of their parents. */
const MAX_NODES = 20_000;

const GRAPHS: readonly (FlameLevels & { title: string })[] = [
  { title: 'zones', zones: true },
  { title: 'stacks', zones: false, stacks: 'outline' },
  { title: 'zones and stacks', zones: true, stacks: 'outline' },
];

function widestNodes(nodes: readonly FlameNode[], tables: Tables, placeOf: PlaceOf): FlameNodeData[] {
  const totalsNs = nodes.map(({ selfNs }) => selfNs);
  for (let i = nodes.length - 1; i >= 0; i--)
    if (nodes[i].parent >= 0) totalsNs[nodes[i].parent] += totalsNs[i];
  // The sort is stable, so a parent stays before its children.
  const kept = [...nodes.keys()]
    .filter((i) => totalsNs[i] > 0)
    .sort((a, b) => totalsNs[b] - totalsNs[a])
    .slice(0, MAX_NODES);
  const newIndices = new Map(kept.map((old, index) => [old, index]));
  return kept.map((i) => {
    const { parent, name, kind, source, count, selfNs, longest } = nodes[i];
    return {
      parent: newIndices.get(parent) ?? -1,
      name: shown(name),
      kind,
      source: describeSource(source),
      count,
      selfNs,
      totalNs: totalsNs[i],
      row: tables.indexOfName(name, kind),
      longest: longest && placeOf(longest),
    };
  });
}

export function flamesOf(
  flame: FlameCollector,
  filter: string,
  tables: Tables,
  placeOf: PlaceOf,
): FlameData[] {
  return GRAPHS.filter(({ stacks }) => flame.hasStacks || !stacks).map((graph) => {
    const nodes = flame.nodes(graph, filter);
    const totalNs = nodes.reduce((sum, { selfNs }) => sum + selfNs, 0);
    return {
      title: graph.title,
      estimated: flame.estimated,
      totalNs,
      nodes: widestNodes(nodes, tables, placeOf),
    };
  });
}
