import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatCount, formatDuration, formatPercent } from '../../../../util/text';
import type { FlameData } from '../../data';
import { colorOfName, PLAIN } from '../colors';
import type { Description } from '../describe';
import { type Box, layOut } from '../flame-layout';
import { NONE } from '../model';
import { showFlameNode, showInTable } from '../navigation';
import { useStore } from './hooks';
import { Choices } from './small-parts';
import { type Tip, Tooltip } from './tooltip';

const LEVEL_HEIGHT = 21;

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

function describeBox(flame: FlameData, { node, part, ns }: Box): Description {
  const whole = describeNode(flame, node);
  if (!part) return whole;
  const figure = (flame.estimated ? '~' : '') + formatDuration(ns);
  const share = `${formatPercent(ns / flame.totalNs)} of the graph`;
  if (part === 'self') return { figure, name: 'self', details: [share, `the self time of ${whole.name}`] };
  if (part === 'leftOut')
    return { figure, name: 'left out', details: [share, 'The report keeps only the widest nodes.'] };
  return {
    figure,
    name: `${formatCount(part.to - part.from)} narrower`,
    details: [share, 'A click shows them.'],
  };
}

export function FlameGraph(): VNode {
  const store = useStore();
  const { report, state, colors } = store;
  const flame = report.flames[state.flame];
  const boxes = useMemo(() => layOut(flame, state.node, state.slice), [flame, state.node, state.slice]);
  const [tip, setTip] = useState<Tip>();
  if (flame.totalNs === 0)
    return <p class="empty">There is no GPU time to draw. The warnings above say why.</p>;

  const zoomed = describeNode(flame, state.node);
  const row = flame.nodes[state.node]?.row ?? NONE;
  const box = (each: Box): VNode => {
    const { node, part, level, left, width } = each;
    const slice = typeof part === 'object' ? part : undefined;
    const description = describeBox(flame, each);
    const { kind, row = NONE } = flame.nodes[node] ?? {};
    const background = kind === 'function' ? colorOfName(description.name) : (colors.ofRow[row] ?? PLAIN);
    return (
      <button
        key={JSON.stringify([node, part])}
        class={part && 'rest'}
        style={{
          top: `${level * LEVEL_HEIGHT}px`,
          left: `${100 * left}%`,
          width: `${100 * width}%`,
          background: part ? undefined : background,
        }}
        aria-pressed={!part && node === state.node}
        onClick={() => (slice ? store.go({ node, slice }) : showFlameNode(store, node))}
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
          onChoose={(index) => store.go({ flame: index, node: NONE, slice: undefined })}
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
