import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatCount, formatDuration, formatPercent } from '../../../../util/text';
import type { FlameData } from '../../data';
import { colorOfName, PLAIN } from '../colors';
import type { Description } from '../describe';
import { NONE } from '../model';
import { showFlameNode, showInTable } from '../navigation';
import { useStore } from './hooks';
import { Choices } from './small-parts';
import { type Tip, Tooltip } from './tooltip';

const LEVEL_HEIGHT = 21;
/** Narrower and deeper nodes appear once the reader has zoomed to a node around them. */
const MIN_SHARE = 0.002;
const MAX_LEVELS = 100;

/** `left` and `width` are shares of the graph's width. The node NONE stands for all GPU time. */
interface Box {
  node: number;
  level: number;
  left: number;
  width: number;
}

/** The path to the node that is zoomed to, at full width, and then what lies inside that. */
function layOut({ nodes, totalNs }: FlameData, zoomed: number): Box[] {
  const children = new Map<number, number[]>([NONE, ...nodes.keys()].map((node) => [node, []]));
  nodes.forEach(({ parent }, node) => children.get(parent)!.push(node));
  const around = [];
  for (let node = zoomed; node !== NONE && around.length < MAX_LEVELS; node = nodes[node].parent)
    around.unshift(node);
  const path = [NONE, ...around].map((node, level) => ({ node, level, left: 0, width: 1 }));

  const wholeNs = nodes[zoomed]?.totalNs ?? totalNs;
  const inside = path.splice(-1);
  for (const { node, level, left } of inside) {
    if (level - path.length === MAX_LEVELS) break;
    let next = left;
    for (const child of children.get(node)!) {
      const width = nodes[child].totalNs / wholeNs;
      if (width >= MIN_SHARE) inside.push({ node: child, level: level + 1, left: next, width });
      next += width;
    }
  }
  return [...path, ...inside];
}

function describeNode({ nodes, totalNs: wholeNs, estimated }: FlameData, node: number): Description {
  const time = (ns: number): string => (estimated ? '~' : '') + formatDuration(ns);
  if (node === NONE)
    return { figure: time(wholeNs), name: estimated ? 'All GPU work' : 'All GPU time', details: [] };
  const { name, kind, source = '', count, selfNs, totalNs } = nodes[node];
  const details = [
    `${formatPercent(totalNs / wholeNs)} of the graph`,
    count > 0 ? `${formatCount(count)} × ${kind}` : kind,
    selfNs > 0 && selfNs < totalNs ? `self ${time(selfNs)}` : '',
    source,
  ];
  return { figure: time(totalNs), name, details: details.filter(Boolean) };
}

export function FlameGraph(): VNode {
  const store = useStore();
  const { report, state, colors } = store;
  const flame = report.flames[state.flame];
  const boxes = useMemo(() => layOut(flame, state.node), [flame, state.node]);
  const [tip, setTip] = useState<Tip>();
  if (flame.totalNs === 0)
    return <p class="empty">There is no GPU time to draw. The warnings above say why.</p>;

  const zoomed = describeNode(flame, state.node);
  const row = flame.nodes[state.node]?.row ?? NONE;
  const box = ({ node, level, left, width }: Box): VNode => {
    const description = describeNode(flame, node);
    const { kind, row = NONE } = flame.nodes[node] ?? {};
    const background = kind === 'function' ? colorOfName(description.name) : (colors.ofRow[row] ?? PLAIN);
    return (
      <button
        key={node}
        style={{
          top: `${level * LEVEL_HEIGHT}px`,
          left: `${100 * left}%`,
          width: `${100 * width}%`,
          background,
        }}
        aria-pressed={node === state.node}
        onClick={() => showFlameNode(store, node)}
        onPointerMove={({ clientX: x, clientY: y }) => setTip({ description, x, y })}
        onPointerLeave={() => setTip(undefined)}
      >
        <span class="name">{description.name}</span> <span class="figure">{description.figure}</span>
      </button>
    );
  };
  return (
    <section aria-label="Flame graph">
      <div class="bar">
        <Choices
          label="GPU time by"
          names={report.flames.map(({ title }) => title)}
          chosen={state.flame}
          onChoose={(index) => store.go({ flame: index, node: NONE })}
        />
        <span class="muted">
          It covers the whole trace.{' '}
          {report.flames.length === 1 && 'For JavaScript stacks, record with "gpu-tracer run --stacks".'}
        </span>
      </div>
      <p id="flame-node">
        <strong>{zoomed.figure}</strong> {zoomed.name} <span class="muted">{zoomed.details.join(' · ')}</span>{' '}
        {row !== NONE && (
          <button class="link" onClick={() => showInTable(store, 0, row)}>
            Show its row
          </button>
        )}
      </p>
      <div id="flame" style={{ height: `${(boxes.at(-1)!.level + 1) * LEVEL_HEIGHT}px` }}>
        {boxes.map(box)}
      </div>
      <Tooltip tip={tip} />
    </section>
  );
}
