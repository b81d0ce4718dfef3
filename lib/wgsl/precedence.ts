// wesl 0.7 groups operators wrongly where three levels of precedence meet: it reads `a && b * 2 > c` as `(a && b * 2) > c`.

import { type AbstractElem, type BinaryExpression, childElems } from '../util/bundled/wesl';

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

/** Mends the tree in place. */
export function mendPrecedence(node: AbstractElem): void {
  childElems(node).forEach(mendPrecedence);
  if (node.kind === 'binary-expression') regroup(node);
}
