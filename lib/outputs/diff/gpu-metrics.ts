// The text of a diff's table of GPU metrics, which is the same in a terminal, in Markdown and in HTML.

import type { ChangedMetric } from '../../analysis/diff/gpu-metrics';
import type { Change } from '../../analysis/diff/types';
import { titleOfLimit } from '../../analysis/gpu-metrics';
import { limitText, METRIC_HEADINGS, metricCells, type MetricHeading } from '../gpu-metric-cells';
import type { TableRow } from './cells';

export const METRICS_TITLE = 'GPU metrics, before and after (→ is a change, ≈ may be none):';
export const METRICS_HEADING = ['name', 'limit', ...METRIC_HEADINGS, 'note'];

const METRIC_OF: Record<MetricHeading, ChangedMetric> = {
  memory: 'gbPerSecond',
  'of peak': 'memory',
  occupancy: 'occupancy',
  issue: 'issue',
};

/** A side that lacks the figure has a dash. */
function pairText([before, after]: string[], hasChanged: boolean): string {
  if (!before || !after) return before || after ? `${before || '-'} / ${after || '-'}` : '';
  if (hasChanged) return `${before} → ${after}`;
  return before === after ? after : `${before} ≈ ${after}`;
}

function cellsOf({ before, after, changedMetrics = [] }: Partial<Change>): string[] {
  const sides = [before, after];
  const figures = sides.map((side) => metricCells(side?.gpuMetrics));
  const limits = sides.map((side) => (side?.limit ? titleOfLimit(side.limit) : ''));
  const [side, lacking] = before?.gpuMetrics ? ['after', after] : ['before', before];
  return [
    pairText(limits, limits[0] !== limits[1] && changedMetrics.length > 0),
    ...METRIC_HEADINGS.map((heading) =>
      pairText(
        figures.map((cells) => cells[heading]),
        changedMetrics.includes(METRIC_OF[heading]),
      ),
    ),
    lacking?.noGpuMetrics ? `(${side}) ${limitText(lacking)}` : '',
  ];
}

/** A cell for each of METRICS_HEADING, for those of the rows that have figures on either side. */
export function metricRowsOf(rows: readonly TableRow[]): string[][] {
  return rows.flatMap(({ cells: [title], change }) => {
    const { before, after } = change as Partial<Change>;
    return (before?.gpuMetrics ?? after?.gpuMetrics) ? [[title, ...cellsOf(change)]] : [];
  });
}
