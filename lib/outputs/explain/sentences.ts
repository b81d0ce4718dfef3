// The words of an explanation, which are the same in a terminal and in HTML.

import type { Explanation, Limit, Line } from '../../analysis/limits/types';
import { TITLES } from '../../analysis/limits/words';
import {
  formatAmount,
  formatBytes,
  formatCount,
  formatDuration,
  formatFactor,
  formatLines,
  formatMargin,
  formatPercent,
  formatRate,
  printable,
  shortName,
} from '../../util/text';
import { COUNT_NAMES, type Counts } from '../../wgsl/counts';
import type { Triple } from '../../wgsl/kernel';
import { metricCells } from '../gpu-metric-cells';

const COUNTS: Record<keyof Counts, [heading: string, afterTheNumber: string]> = {
  flops: ['flops', 'flops'],
  integerOps: ['integer', 'integer operations'],
  bytesRead: ['read', 'read'],
  bytesWritten: ['written', 'written'],
  workgroupBytesRead: ['wg read', 'read from workgroup memory'],
  workgroupBytesWritten: ['wg written', 'written to workgroup memory'],
  atomics: ['atomics', 'atomics'],
  barriers: ['barriers', 'barriers'],
  textureReads: ['tex reads', 'texture reads'],
  textureWrites: ['tex writes', 'texture writes'],
};

const AGREEMENTS: Record<Explanation['outputs'], string> = {
  same: ', bit for bit',
  close: ', but for rounding',
  varies: ', as far as those vary from run to run',
  differs: '',
};

export const SOFTWARE = 'This is a software driver, whose times tell little about a GPU.';

export const formatShape = (shape: Triple): string =>
  shape
    .slice(0, Math.max(1, shape.findLastIndex((count) => count !== 1) + 1))
    .map(formatCount)
    .join(' × ');

const formatOf = (name: keyof Counts): ((count: number) => string) =>
  /bytes/i.test(name) ? formatBytes : formatAmount;

export const headingOf = (name: keyof Counts): string => COUNTS[name][0];

export const cellOf = (line: Line, name: keyof Counts): string =>
  line[name] ? formatOf(name)(line[name]) : '';

/** Those that some line has. */
export const columnsOf = (lines: readonly Line[]): (keyof Counts)[] =>
  COUNT_NAMES.filter((name) => lines.some((line) => line[name] > 0));

export function headline({ name, time, device }: Explanation): string {
  const taken = time
    ? ` takes ${formatDuration(time.medianNs)} (${formatMargin(time.medianNs, time.intervalNs)})`
    : '';
  return `${shortName(name)}${taken} on ${printable(device, 60)}`;
}

export function dispatchSentence({
  dispatch: { number, alike, all },
  workgroups,
  workgroupSize,
  outputs,
  isEdited,
}: Explanation): string {
  const shape = `${formatShape(workgroups)} workgroup${workgroups.every((count) => count === 1) ? '' : 's'}`;
  const others =
    alike > 1 && alike < all ? ` It stands for the ${formatCount(alike)} that take the most time.` : '';
  const [these, those] = isEdited ? ['Its', "the original's"] : ["The replay's", "the program's"];
  const agreement = `${these} outputs are ${outputs === 'differs' ? 'not ' : ''}${those}${AGREEMENTS[outputs]}.`;
  return `Dispatch ${formatCount(number)} of ${formatCount(all)}: ${shape}${workgroupSize ? ` of ${formatShape(workgroupSize)}` : ''}.${others} ${agreement}`;
}

export function countsSentence({ counts }: Explanation): string {
  if (!counts) return '';
  const parts = COUNT_NAMES.flatMap((name) =>
    counts[name] > 0 || name === 'flops' ? `${formatOf(name)(counts[name])} ${COUNTS[name][1]}` : [],
  );
  return `${formatAmount(counts.invocations)} invocation${counts.invocations === 1 ? '' : 's'}: ${parts.join(', ')}.`;
}

export function rooflineSentence({ roofline, isSoftware, counts, experiments }: Explanation): string {
  if (!roofline)
    return isSoftware && counts ? `${SOFTWARE} So the limits are only those that the counts show.` : '';
  const { gbPerSecond, gflops, peak, shareOfPeak, bestNs, mostGain } = roofline;
  const rates =
    `It moves ${formatRate(gbPerSecond, 'B')} (${formatPercent(shareOfPeak.gbPerSecond)} of ${formatRate(peak.gbPerSecond, 'B')}) and does ` +
    `${formatRate(gflops, 'FLOP')} (${formatPercent(shareOfPeak.gflops)} of ${formatRate(peak.gflops, 'FLOP')}).`;
  const least =
    (experiments.smallestDispatch?.ratio ?? 0) > Math.max(shareOfPeak.gbPerSecond, shareOfPeak.gflops)
      ? 'Any dispatch'
      : 'The same work';
  return mostGain < 1.1
    ? `${rates} It is as fast as this GPU can do this work: only less work will help.`
    : `${rates} ${least} takes at least ${formatDuration(bestNs)} here, so it can get up to ${formatFactor(mostGain)} times as fast.`;
}

/** Sets the bytes that passed to and from the GPU's memory beside those that the code reads and writes. */
export function metricsSentence({ gpuMetrics, counts }: Explanation): string {
  if (!gpuMetrics) return '';
  const { memory, 'of peak': ofPeak, occupancy, issue } = metricCells(gpuMetrics);
  const [moved, asked] = [gpuMetrics.bytesPerRun, counts ? counts.bytesRead + counts.bytesWritten : 0];
  const beside = asked > 0 ? ` for the ${formatBytes(asked)} that it asks of buffers` : '';
  const parts = [
    memory &&
      `the memory moves ${formatBytes(moved!)}${beside}, at ${memory} (${ofPeak} of ${formatRate(gpuMetrics.peakGbPerSecond!, 'B')} in theory)`,
    occupancy && `occupancy is ${occupancy}`,
    issue && `the issue rate is ${issue}`,
  ];
  return `By the GPU's counters, ${parts.filter(Boolean).join('; ')}.`;
}

export function titleOf({ type, share, lines }: Limit): string {
  return (
    TITLES[type] +
    (share === null ? '' : `, about ${formatPercent(share)} of the time`) +
    (lines.length > 0 ? ` (${formatLines(lines)})` : '')
  );
}

export function noLimitSentence({ limits, counts, roofline }: Explanation): string {
  if (limits.length > 0 || !counts) return '';
  return roofline
    ? 'No one limit accounts for a quarter of the time. Waits for barriers, textures or single reads are not measured.'
    : 'The counts alone show no limit. On a GPU, experiments can tell more.';
}
