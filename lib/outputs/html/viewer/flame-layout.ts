// Where the boxes of a flame graph go. All of a node's time is in the boxes below it, unless it has no children.

import { sum } from '../../../util/sum';
import type { FlameData } from '../data';
import { NONE } from './model';
import type { Slice } from './state';

/** Narrower and deeper nodes appear once the reader has zoomed to a box around them. */
const MIN_SHARE = 0.002;
const MAX_LEVELS = 100;
/** In a zoomed slice, narrow nodes are put together by this many, so that another click shows them. */
const NODES_PER_SLICE = 50;

/** The node NONE stands for all GPU time. `left` and `width` are shares of the graph's width. */
export interface Box {
  readonly node: number;
  /** If the box is only a part of that node: its self time, some narrow children, or those that the report lacks. */
  readonly part?: 'self' | 'leftOut' | Slice;
  readonly ns: number;
  readonly level: number;
  readonly left: number;
  readonly width: number;
}

type Piece = Pick<Box, 'node' | 'part' | 'ns'>;

/** The path to the box that is zoomed to, at full width, and then what lies inside that. */
export function layOut({ nodes, totalNs }: FlameData, zoomed: number, slice: Slice | undefined): Box[] {
  const children = new Map<number, number[]>([NONE, ...nodes.keys()].map((node) => [node, []]));
  nodes.forEach(({ parent }, node) => children.get(parent)!.push(node));
  const whole = (node: number): Piece => ({ node, ns: nodes[node]?.totalNs ?? totalNs });
  const sliceOf = (node: number, from: number, to: number): Piece & { part: Slice } => {
    const own = children.get(node)!.slice(from, to);
    return { node, part: { from, to: from + own.length }, ns: sum(own.map((child) => whole(child).ns)) };
  };

  const around: Piece[] = [];
  for (let node = zoomed; node !== NONE && around.length < MAX_LEVELS; node = nodes[node].parent)
    around.unshift(whole(node));
  const zoomedSlice = slice && sliceOf(zoomed, slice.from, slice.to);
  const path = [whole(NONE), ...around, ...(zoomedSlice?.ns ? [zoomedSlice] : [])];
  const wholeNs = path.at(-1)!.ns;

  const piecesOf = (node: number, ranks: Slice | undefined): Piece[] => {
    const all = children.get(node)!;
    const { from, to } = ranks ?? { from: 0, to: all.length };
    const pieces = all
      .slice(from, to)
      .map(whole)
      .filter(({ ns }) => ns >= MIN_SHARE * wholeNs);
    const step = ranks ? NODES_PER_SLICE : Infinity;
    for (let at = from + pieces.length; at < to; at += step)
      pieces.push(at + 1 === to ? whole(all[at]) : sliceOf(node, at, Math.min(to, at + step)));
    if (ranks) return pieces;
    const selfNs = nodes[node]?.selfNs ?? 0;
    const leftOutNs = whole(node).ns - selfNs - sum(pieces.map(({ ns }) => ns));
    if (leftOutNs >= 1) pieces.push({ node, part: 'leftOut', ns: leftOutNs });
    if (selfNs > 0 && pieces.length > 0) pieces.push({ node, part: 'self', ns: selfNs });
    return pieces;
  };

  const boxes = path.map((piece, level): Box => ({ ...piece, level, left: 0, width: 1 }));
  for (let i = path.length - 1; i < boxes.length && boxes[i].level - path.length < MAX_LEVELS; i++) {
    const { node, part, level } = boxes[i];
    if (part && i >= path.length) continue;
    let { left } = boxes[i];
    for (const piece of piecesOf(node, part && zoomedSlice!.part)) {
      boxes.push({ ...piece, level: level + 1, left, width: piece.ns / wholeNs });
      left += piece.ns / wholeNs;
    }
  }
  return boxes;
}
