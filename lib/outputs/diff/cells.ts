// The text of a diff's table, which is the same in a terminal, in Markdown and in HTML.

import { ALL_MEASURES } from '../../query/measures';
import { formatDuration, formatEstimate, formatRuns, formatSum, printable } from '../../util/text';
import { formatRunCount } from '../../analysis/diff/causes';
import { REST } from '../../analysis/diff/changes';
import type { Change, Diff, Figures, Total } from '../../analysis/diff/types';

export const HEADING = [
  'name',
  'verdict',
  'before',
  'after',
  'change',
  'runs',
  'each run',
  '95% interval',
  'why',
];
export const OTHERS_HEADING = 'Not part of the total:';

const NAME_WIDTH = 48;
const TOTAL_NAMES = {
  program: 'all GPU time',
  frame: 'GPU time of a frame',
  iteration: 'one iteration of each',
};

export interface TableRow {
  /** One for each of HEADING. */
  cells: string[];
  change: Change | Total;
}

export function formatRatio(ratio: number): string {
  const percent = 100 * (ratio - 1);
  return `${percent <= -0.05 ? '-' : '+'}${Math.abs(percent).toFixed(Math.abs(percent) < 100 ? 1 : 0)}%`;
}

/** The rest is below 0 if estimates add up to more than the total. */
const withSign = (ns: number, plus: string): string =>
  (ns <= -0.5 ? '-' : plus) + formatDuration(Math.abs(ns));

function nameOf({ name, formerName }: Change, width?: number): string {
  return (formerName === undefined ? '' : `${printable(formerName, width)} → `) + printable(name, width);
}

/**
 * Gives each row a title. Where two would look the same, it uses the whole name, and if that is not enough adds the
 * kind.
 */
function titlesOf(changes: Change[]): Map<Change, string> {
  const titles = new Map(changes.map((change) => [change, nameOf(change, NAME_WIDTH)]));
  for (const longer of [
    (change: Change) => nameOf(change),
    (change: Change) => `${nameOf(change)} (${change.kind})`,
  ]) {
    const counts = new Map<string, number>();
    for (const title of titles.values()) counts.set(title, (counts.get(title) ?? 0) + 1);
    for (const [change, title] of titles) if (counts.get(title)! > 1) titles.set(change, longer(change));
  }
  return titles;
}

/** `times` are those of which it has the ratio. */
function ratioCells({ ratio, interval }: Change | Total, times: Change['eachRun']): string[] {
  if (ratio === undefined || !interval) return ['', ''];
  return [
    times?.beforeNs && times.afterNs ? formatRatio(ratio) : '',
    interval[1] < 100 * ratio ? interval.map(formatRatio).join(' to ') : 'too few runs',
  ];
}

/** The times from which the column "each run" follows, unless the row shows them anyway. */
function eachRunText({ eachRun, ratio, beforeNs, afterNs, message }: Change): string {
  if (!eachRun?.beforeNs || !eachRun.afterNs || formatRatio(afterNs / beforeNs) === formatRatio(ratio!))
    return '';
  const times = [eachRun.beforeNs, eachRun.afterNs].map(formatDuration).join(' → ');
  return message.includes(times) ? '' : `each run: ${times}${eachRun.shape ? ` at ${eachRun.shape}` : ''}`;
}

/** A row is described by what changed most, unless it is slower, which must never be overlooked. */
function wordOf({ verdict, cause, changeNs }: Change): string {
  if (verdict === 'slower' || (verdict === 'faster' && changeNs <= 0)) return verdict;
  return cause ?? verdict ?? '';
}

function runsOf(figures: Figures): string {
  const { countPerFrame, timed } = figures;
  return countPerFrame === undefined || timed !== undefined
    ? formatRuns(figures)
    : formatRunCount(countPerFrame);
}

/** As in "bytes 1.00 MiB → 4.00 MiB". */
function measureTexts({ before, after }: Change): string[] {
  return ALL_MEASURES.filter(({ name }) => before?.[name] || after?.[name]).map(({ name, unit }) => {
    const sums = [before, after].map((figures) => formatSum(figures?.[name], unit) || '0');
    return `${name} ${[...new Set(sums)].join(' → ')}`;
  });
}

function cellsOf(change: Change, title: string, hasEstimates: boolean): string[] {
  const { before, after, beforeNs, afterNs, changeNs, pairedBy, message } = change;
  const isRest = change.kind === REST.kind;
  const isEstimate = isRest ? hasEstimates : before?.timed !== undefined || after?.timed !== undefined;
  const mark = isEstimate ? '~' : '';
  const time = (ns: number, figures: Figures | undefined): string => {
    if (isRest) return mark + withSign(ns, '');
    return figures ? formatEstimate(ns, figures) : '';
  };
  return [
    title,
    wordOf(change),
    time(beforeNs, before),
    time(afterNs, after),
    before?.timed === 0 || after?.timed === 0 ? '?' : mark + withSign(changeNs, '+'),
    [...new Set([before, after].flatMap((figures) => (figures ? [runsOf(figures)] : [])))].join(' / '),
    ...ratioCells(change, change.eachRun),
    [eachRunText(change), message, pairedBy && `paired by ${pairedBy}`, ...measureTexts(change)]
      .filter(Boolean)
      .join('; '),
  ];
}

const fileCounts = ({ sides }: Diff): number[] =>
  [sides.before, sides.after].map(({ totalsNs }) => totalsNs.length);

function totalCells(diff: Diff): string[] {
  const { total } = diff;
  return [
    TOTAL_NAMES[total.per],
    total.verdict,
    formatDuration(total.beforeNs),
    formatDuration(total.afterNs),
    withSign(total.changeNs, '+'),
    Math.max(...fileCounts(diff)) > 1 ? [...new Set(fileCounts(diff))].join(' / ') : '',
    ...ratioCells(total, total),
    printable(total.message, 2 * NAME_WIDTH),
  ];
}

/** The total and the rows that add up to it, and then the others. A refused diff has no times that could be shown. */
export function tablesOf(diff: Diff): [rows: TableRow[], others: TableRow[]] {
  if (diff.refusal) return [[], []];
  const titles = titlesOf(diff.changes);
  const hasEstimates = diff.changes.some(
    ({ before, after }) => (before?.timed ?? after?.timed) !== undefined,
  );
  const rowsWhere = (inTotal: boolean): TableRow[] =>
    diff.changes
      .filter((change) => change.inTotal === inTotal)
      .map((change) => ({ cells: cellsOf(change, titles.get(change)!, hasEstimates), change }));
  return [[{ cells: totalCells(diff), change: diff.total }, ...rowsWhere(true)], rowsWhere(false)];
}

/** The result in a sentence or two. */
export function summaryOf(diff: Diff): string {
  const { total, changes, thresholdPercent, refusal } = diff;
  if (refusal) return 'There is no verdict.';
  const counts = new Map<string, number>();
  for (const word of changes.map(wordOf).filter(Boolean)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const rows = [...counts].map(([word, count]) => `${count} ${word.includes(' ') ? 'with ' : ''}${word}`);
  const outcome = total.verdict === 'same' ? 'the same' : total.verdict;
  const advice =
    Math.max(...fileCounts(diff)) > 1
      ? ' More runs would narrow its interval.'
      : ' Several files for each side, or "gpu-tracer compare", may decide it.';
  return (
    `The total is ${outcome}, at a threshold of ${thresholdPercent}%.` +
    `${total.verdict === 'unclear' ? advice : ''} Rows: ${rows.join(', ')}.`
  );
}

/** Says which part of the traces was compared, if it was only a part. */
export function partLines({ parts = {} }: Diff): string[] {
  const { before, after } = parts;
  return [...(before ? [`Before: ${before.message}`] : []), ...(after ? [`After: ${after.message}`] : [])];
}
