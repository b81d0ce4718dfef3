// Mends, in place, two things in which wesl 0.7 reads code otherwise than WGSL does.

import {
  type AbstractElem,
  type BinaryExpression,
  childElems,
  type Scope,
  type ScopeItem,
} from '../util/bundled/wesl';

/** The loosest first. WGSL lets no bitwise operator meet another kind without parentheses. */
const LEVELS = [
  ['||', '&&'],
  ['==', '!=', '<', '<=', '>', '>='],
  ['<<', '>>'],
  ['+', '-'],
  ['*', '/', '%'],
];

const levelOf = ({ operator }: BinaryExpression): number =>
  LEVELS.findIndex((level) => level.includes(operator.value));

function regroup(node: BinaryExpression): void {
  const { left, operator, right } = node;
  if (left.kind !== 'binary-expression' || levelOf(left) >= levelOf(node)) return;
  const tighter = { ...node, start: left.right.start, left: left.right, operator, right };
  regroup(tighter);
  Object.assign(node, { left: left.left, operator: left.operator, right: tighter });
}

/** Where three levels of precedence meet, wesl reads `a && b * 2 > c` as `(a && b * 2) > c`. */
export function mendPrecedence(node: AbstractElem): void {
  childElems(node).forEach(mendPrecedence);
  if (node.kind === 'binary-expression') regroup(node);
}

/** Whether all the names in an item come before this offset. */
function isBefore(item: ScopeItem, end: number): boolean {
  if ('contents' in item) return item.contents.every((each) => isBefore(each, end));
  return item.kind === 'ref' && item.refIdentElem.start < end;
}

/** In `let x = 2 * x`, wesl takes the second x for the new one. Call it before names are bound. */
export function mendScopes({ contents, parent }: Scope): void {
  for (const item of contents) if ('contents' in item) mendScopes(item);
  for (let i = 0; parent && i + 1 < contents.length; i++) {
    const [item, next] = [contents[i], contents[i + 1]];
    if (item.kind === 'decl' && isBefore(next, item.declElem?.end ?? 0))
      [contents[i], contents[i + 1]] = [next, item];
  }
}
