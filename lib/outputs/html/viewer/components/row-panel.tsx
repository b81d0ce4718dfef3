import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatCount, formatDuration, formatQuantile, formatRuns } from '../../../../util/text';
import { bucketStartNs } from '../../data';
import { NONE } from '../model';
import { showBar, showRow } from '../navigation';
import type { ShownRow } from '../table-rows';
import { useStore } from './hooks';
import { Kernels } from './kernels';

const FIGURES = [
  ['min', 'minNs'],
  ['median', 'medianNs'],
  ['p95', 'p95Ns'],
  ['max', 'maxNs'],
] as const;

/** The histogram of a row's times, on a logarithmic axis. */
function Distribution({ row }: { row: ShownRow }): VNode {
  const store = useStore();
  const { firstBucket, bucketsPerBar, counts } = row.histogram;
  const edge = (bar: number): string => formatDuration(bucketStartNs(firstBucket + bar * bucketsPerBar));
  const [tallest, counted] = [Math.max(...counts), counts.reduce((sum, count) => sum + count, 0)];
  const chosen = store.state.row === row.id ? store.state.bar : NONE;
  if (counted === 0) {
    const why =
      row.timed === 0
        ? 'None of these was timed. Trace for longer, or raise the overhead.'
        : 'The filter keeps none of its zones.';
    return <p class="distribution muted">{why}</p>;
  }
  return (
    <div class="distribution">
      <div class="histogram" role="group" aria-label={`Histogram of ${formatCount(counted)} times`}>
        {counts.map((count, bar) => {
          const label = `${formatCount(count)} from ${edge(bar)} to ${edge(bar + 1)}`;
          return (
            <button
              title={label}
              aria-label={label}
              aria-pressed={bar === chosen}
              disabled={count === 0}
              onClick={() => showBar(store, row.id, bar)}
            >
              {/* A single outlier stays visible. */}
              {count > 0 && <span style={{ height: `max(3px, ${(100 * count) / tallest}%)` }} />}
            </button>
          );
        })}
      </div>
      <div class="axis">
        {[0, counts.length / 2, counts.length].map((bar) => (
          <span>{edge(bar)}</span>
        ))}
      </div>
      <div class="figures">
        {FIGURES.map(([name, key]) => (
          <button
            class="quiet-link"
            onClick={() => showRow(store, row.id, key === 'maxNs' ? 'longest' : row[key])}
          >
            <span class="muted">{name}</span> {formatQuantile(row[key], row)}
          </button>
        ))}
      </div>
      {counted < row.count && (
        <p class="muted">
          The histogram has the {formatCount(counted)} that were timed and not filtered out.
        </p>
      )}
    </div>
  );
}

/** All that the report knows of one row of the table. */
export function RowPanel({ row }: { row: ShownRow }): VNode {
  const { report, ids } = useStore();
  const types = useMemo(
    () => report.spanTypes.filter((_, type) => ids.ofType[type] === row.id),
    [ids, row.id],
  );
  const source = types.find(({ source }) => source)?.source;
  return (
    <aside id="panel" aria-label="The selected row">
      <div>
        <h2>{row.name}</h2>
        <p class="muted">{[row.kind, `count ${formatRuns(row)}`, source].filter(Boolean).join(' · ')}</p>
        <Distribution row={row} />
      </div>
      <Kernels types={types} />
    </aside>
  );
}
