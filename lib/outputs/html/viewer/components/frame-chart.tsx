import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatCount, formatDuration } from '../../../../util/text';
import type { FramesData } from '../../data';
import { describeFrame } from '../describe';
import { showFrame, visitFrame } from '../navigation';
import { useStore } from './hooks';
import { Swatch } from './small-parts';
import { type Tip, Tooltip } from './tooltip';

/** With more frames than this, a bar shows the slowest of several. */
const MAX_BARS = 240;
const MAX_LABELS = 12;
/** The scale ends at this many times the median or the budget, so that one very slow frame does not flatten the rest. */
const MAX_SCALE = 5;

interface Bar {
  /** The number of its first frame, and of its slowest. */
  first: number;
  frame: number;
  intervalNs: number;
  gpuNs: number;
}

const longerNs = ({ intervalNs, gpuNs }: Bar): number => Math.max(intervalNs, gpuNs);

function barsOf({ numbers, intervalsNs, gpuNs }: FramesData): Bar[] {
  const stride = Math.ceil(numbers.length / MAX_BARS);
  const bars: Bar[] = [];
  numbers.forEach((frame, i) => {
    const index = Math.floor(i / stride);
    const bar = {
      first: bars[index]?.first ?? frame,
      frame,
      intervalNs: intervalsNs[i],
      gpuNs: gpuNs?.[i] ?? 0,
    };
    if (!bars[index] || longerNs(bar) > longerNs(bars[index])) bars[index] = bar;
  });
  return bars;
}

function topOfScaleNs(bars: Bar[], budgetNs: number): number {
  const times = bars.map(longerNs).sort((a, b) => a - b);
  return Math.max(
    1,
    1.15 * budgetNs,
    Math.min(times.at(-1)!, MAX_SCALE * Math.max(times[times.length >> 1], budgetNs)),
  );
}

export function FrameChart(): VNode {
  const store = useStore();
  const { report, state } = store;
  const frames = report.frames.find(({ process }) => process === state.frame?.process) ?? report.frames[0];
  const { process, numbers, count } = frames;
  const bars = useMemo(() => barsOf(frames), [frames]);
  const [tip, setTip] = useState<Tip>();
  const budgetNs = report.frameBudgetNs;
  const topNs = topOfScaleNs(bars, budgetNs ?? 0);
  const height = (ns: number): string => `${Math.min(100, (100 * ns) / topNs)}%`;
  const current = state.frame?.frame;
  const chosen = bars.findLast(({ first }) => current !== undefined && first <= current);
  const labelStep = Math.ceil(bars.length / MAX_LABELS);

  const onKeyDown = (event: KeyboardEvent): void => {
    const frame = {
      ArrowLeft: () => numbers.findLast((number) => number < (current ?? Infinity)),
      ArrowRight: () => numbers.find((number) => number > (current ?? 0)),
      Home: () => numbers[0],
      End: () => numbers.at(-1),
    }[event.key];
    if (!frame) return;
    event.preventDefault();
    visitFrame(store, { process, frame: frame() ?? current! });
  };
  return (
    <section id="frames" aria-label="Frames">
      <div class="legend">
        <h2>{formatCount(count)} frames</h2>
        {report.frames.length > 1 && (
          <select
            aria-label="Process"
            value={report.frames.indexOf(frames)}
            onChange={({ currentTarget }) => {
              const other = report.frames[currentTarget.selectedIndex];
              showFrame(store, { process: other.process, frame: other.numbers[0] });
            }}
          >
            {report.frames.map((each, index) => (
              <option value={index}>{report.processes[each.process]}</option>
            ))}
          </select>
        )}
        <span>
          <Swatch color="var(--plain-zone)" />
          time between frames
        </span>
        {frames.gpuNs && (
          <span>
            <Swatch color="var(--accent)" />
            GPU time
          </span>
        )}
        {budgetNs !== null && (
          <span>
            <Swatch color="var(--bad)" />
            over the budget
          </span>
        )}
        <span class="muted">
          {bars.length < count && 'Each bar is the slowest of its frames. '}
          {budgetNs === null && '--frame-budget draws a budget.'}
        </span>
      </div>
      <div
        id="frame-chart"
        role="slider"
        tabIndex={0}
        aria-label="Frame"
        aria-valuemin={numbers[0]}
        aria-valuemax={numbers.at(-1)}
        aria-valuenow={current ?? numbers[0]}
        onKeyDown={onKeyDown}
        onPointerLeave={() => setTip(undefined)}
      >
        <span class="scale">
          {formatDuration(topNs) + (bars.some((bar) => longerNs(bar) > topNs) ? ' or more' : '')}
        </span>
        {bars.map((bar, i) => (
          <div
            class={['frame', longerNs(bar) > (budgetNs ?? Infinity) && 'over', bar === chosen && 'chosen']
              .filter(Boolean)
              .join(' ')}
            onClick={() => showFrame(store, { process, frame: bar.frame })}
            onPointerMove={({ clientX: x, clientY: y }) =>
              setTip({ description: describeFrame(report, { process, frame: bar.frame }), x, y })
            }
          >
            <div class="interval" style={{ height: height(bar.intervalNs) }} />
            <div class="gpu" style={{ height: height(bar.gpuNs) }} />
            {i % labelStep === 0 && <span class="number">{bar.first}</span>}
          </div>
        ))}
        {budgetNs !== null && (
          <div class="budget" style={{ bottom: height(budgetNs) }}>
            <span>budget {formatDuration(budgetNs)}</span>
          </div>
        )}
      </div>
      <Tooltip tip={tip} />
    </section>
  );
}
