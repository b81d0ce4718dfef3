// The figures on the first screen, each as short as it can be. The report has them in full.

import type { Report, ReportRow } from '../../analysis/report';
import { isUnnamedKernel, NO_ZONE, passNamesOf } from '../../query/row-names';
import { displayWidth } from '../../util/display-width';
import { sum } from '../../util/sum';
import {
  formatCount,
  formatCounted,
  formatDuration,
  formatEstimate,
  formatFactor,
  formatPercent,
  formatQuantile,
  formatShare,
  printable,
} from '../../util/text';
import { limitText } from '../gpu-metric-cells';
import { alignColumns, counterTables } from '../table';
import { type Terminal, wrapText } from '../terminal';

/** The first of these that a trace has are its kernels. A copy's name is its driver's, and not the program's. */
const KINDS_BY_PREFERENCE = [
  ['dispatch', 'renderPass', 'draw'],
  ['zone', 'label'],
  ['barrier'],
  ['copy'],
  ['submit'],
];

const MIN_SHARE_IN_ZONES = 0.6;
/** A kernel with this much of the time gets a line on why it has no GPU metrics. */
const MIN_SHARE_FOR_REASON = 0.05;

/** The room that the figures beside a kernel's name need. */
const FIGURES_WIDTH = 54;

function nameCell({ name }: ReportRow, width: number): string {
  let length = width;
  while (displayWidth(printable(name, length)) > width) length--;
  return printable(name, length);
}

/** Whether the zones tell more apart than the kernels' names do, as a library's objects and nodes may. */
function tellMore(byZone: readonly ReportRow[], byName: readonly ReportRow[]): boolean {
  const holdMost = (rows: readonly ReportRow[]): boolean =>
    sum(rows.map(({ share }) => share ?? 0)) >= MIN_SHARE_IN_ZONES;
  const named = byZone.filter(({ name }) => name !== NO_ZONE);
  const runs = byName.filter(({ kind }) => kind !== 'renderPass');
  // A minified library's kernels have no names, and an engine may give all its shaders the same.
  const namesSayNothing =
    holdMost(runs.filter(({ name }) => isUnnamedKernel(name))) ||
    (runs.length === 1 && (runs[0].kernels ?? 0) > 1);
  if (namesSayNothing && named.length > 1 && holdMost(named)) return true;
  const isFiner = byZone.length > byName.length || byZone.some(({ kind }) => kind === 'draw');
  // Draws that have no label of their own lie in that of their pass, which says less than their names.
  const passes = passNamesOf(byName);
  const tells = ({ name, kind, kernels = 0 }: ReportRow): boolean =>
    passes.has(name) ? kind === 'renderPass' : kernels <= 1 || kind === 'draw';
  return isFiner && holdMost(named.filter(tells));
}

/** `byZone` are the rows of `--by zone`. They are shown in place of the kernels if they tell more. */
export function kernelLines(
  { zones }: Report,
  byZone: readonly ReportRow[],
  count: number,
  { width, style }: Terminal,
): string[] {
  const kinds = KINDS_BY_PREFERENCE.find((each) => zones.some(({ kind }) => each.includes(kind)));
  if (!kinds) return ['No zones.'];
  const byName = zones.filter(({ kind }) => kinds.includes(kind));
  const hasDraws = byName.some(({ kind }) => kind === 'draw');
  // A pass would otherwise rank above its own draws.
  const rankOf = (row: ReportRow): number =>
    hasDraws && row.kind === 'renderPass' ? Math.max(row.selfNs, row.totalNs * 1e-9) : row.totalNs;
  const [key, rows] = tellMore(byZone, byName)
    ? ['zone', byZone]
    : ['name', byName.sort((a, b) => rankOf(b) - rankOf(a))];
  const title = rows.length > count ? `${key} (top ${count} of ${formatCount(rows.length)})` : key;
  const shown = rows.slice(0, count);
  const cells = shown.map((row) => [
    nameCell(row, width - FIGURES_WIDTH),
    row.kind,
    formatCount(row.count),
    formatEstimate(row.totalNs, row),
    // All its time is in the rows of its draws.
    row.kind === 'renderPass' && row.selfNs === 0 ? '' : formatShare(row),
    formatQuantile(row.medianNs, row),
  ]);
  const [heading, ...lines] = alignColumns(
    [[title, 'kind', 'count', 'total', 'share', 'median'], ...cells],
    2,
  );
  const limitLines = (row: ReportRow): string[] =>
    row.limit || (row.share ?? 0) >= MIN_SHARE_FOR_REASON
      ? wrapText(limitText(row), width - 2).map((line) => `  ${style.figure(line)}`)
      : [];
  return [style.dim(heading), ...lines.flatMap((line, i) => [line, ...limitLines(shown[i])])];
}

/** Those of the process that has the most frames. */
export function frameSentences({ findings }: Report, slowFrames: number): string[] {
  const all = findings.filter((finding) => finding.type === 'frames').sort((a, b) => b.count - a.count);
  const [frames] = all;
  if (!frames) return [];
  const total = formatCount(sum(all.map(({ count }) => count)));
  const whose = all.length > 1 ? ` of ${total}, in process ${frames.pid}` : '';
  const { medianNs, p99Ns, worstNs, worstFrame } = frames.interval;
  const [median, p99, worst] = [medianNs, p99Ns, worstNs].map(formatDuration);
  const gpu = frames.gpu ? ` (GPU ${formatDuration(frames.gpu.medianNs)})` : '';
  const messagesOf = (type: string): string[] =>
    findings
      .filter((each) => each.type === type && 'pid' in each && each.pid === frames.pid)
      .map(({ message }) => message);
  return [
    `${formatCounted(frames.count, 'frame')}${whose}: median ${median}${gpu}, p99 ${p99}, worst ${worst} (frame ${worstFrame}).`,
    ...messagesOf('frameBudget').slice(0, 1),
    ...messagesOf('slowFrame').slice(0, slowFrames),
  ];
}

/** The first `count` counters of the first GPU that has any. */
export function counterLines(report: Report, count: number): string[] {
  const [rows] = counterTables(report);
  return rows && count > 0 ? alignColumns(rows.slice(0, 1 + count), 1) : [];
}

export function samplerSentence({ findings }: Report): string {
  const cores = sum(
    findings.map((each) => (each.type === 'gpuMetrics' ? each.samplerCpuNs / each.sampledNs : 0)),
  );
  return cores > 0 ? `Sampling took ${formatFactor(cores)} cores.` : '';
}

export function costSentence({ cost, zones }: Report): string {
  // Work that never ran gives nothing to compare the cost with.
  if (!cost || zones.length === 0) return '';
  if (cost.share !== null)
    return `Tracing took ${cost.atLeast ? 'at least' : 'about'} ${formatPercent(cost.share)} of the time in which the program was active.`;
  return cost.gpuNs === null
    ? 'What tracing cost is unknown.'
    : `Tracing cost the GPU about ${formatPercent(Math.min(1, cost.gpuNs / cost.busyNs))} of its busy time.`;
}
