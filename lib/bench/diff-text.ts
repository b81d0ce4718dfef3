import { alignColumns } from '../outputs/table';
import { formatCount, formatDuration, printable } from '../outputs/text';
import type { Diff, DiffRow } from './diff';

const HEADING = ['name', 'verdict', 'before', 'after', 'change', '95% interval', 'runs'];
const NAME_WIDTH = 60;
/** Keeps a comment well within what a pull request takes. */
const MARKDOWN_ROWS = 100;

function formatChange(ratio: number): string {
  const percent = 100 * (ratio - 1);
  return `${percent < 0 ? '-' : '+'}${Math.abs(percent).toFixed(Math.abs(percent) < 100 ? 1 : 0)}%`;
}

function cellsOf({ name, verdict, before, after, ratio, interval }: DiffRow): string[] {
  return [
    printable(name, NAME_WIDTH),
    verdict,
    formatDuration(before.medianNs),
    formatDuration(after.medianNs),
    formatChange(ratio),
    interval[1] < 100 * ratio ? interval.map(formatChange).join(' to ') : 'too few runs',
    [...new Set([before.count, after.count])].map(formatCount).join(' / '),
  ];
}

function allCells({ rows, added, missing }: Diff): string[][] {
  const lone = (word: string, { name, medianNs, count }: Diff['added'][number]): string[] => {
    const times = word === 'new' ? ['', formatDuration(medianNs)] : [formatDuration(medianNs), ''];
    return [printable(name, NAME_WIDTH), word, ...times, '', '', formatCount(count)];
  };
  const changed = rows.filter(({ verdict }) => verdict === 'slower' || verdict === 'faster');
  return [
    ...changed.map(cellsOf),
    ...added.map((entry) => lone('new', entry)),
    ...missing.map((entry) => lone('missing', entry)),
    ...rows.slice(changed.length).map(cellsOf),
  ];
}

function tally(diff: Diff): string {
  const counts = new Map<string, number>();
  for (const [, word] of allCells(diff)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const parts = [...counts].map(([word, count]) => `${count} ${word}`);
  return `${parts.join(', ') || 'Nothing to compare'}, at a threshold of ${diff.thresholdPercent}%.`;
}

export function formatDiffTable(diff: Diff): string {
  const warnings = diff.warnings.map((text) => `Warning: ${printable(text)}`);
  return [...alignColumns([HEADING, ...allCells(diff)], 2), '', tally(diff), ...warnings, ''].join('\n');
}

/** Names are the user's text, so nothing in them may be read as markup, a link or a mention. */
function escape(text: string): string {
  return text.replace(/[\\`*_[\]<>|~&$!]/g, '\\$&').replace(/[@#:]/g, '$&\u200b');
}

export function formatDiffMarkdown(diff: Diff): string {
  const all = allCells(diff);
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const rows = all
    .slice(0, MARKDOWN_ROWS)
    .map(([name, word, ...rest]) => line([escape(name), word === 'slower' ? '**slower**' : word, ...rest]));
  return [
    `**GPU time:** ${tally(diff)}`,
    '',
    line(HEADING),
    line(HEADING.map((_, column) => (column < 2 ? ':--' : '--:'))),
    ...rows,
    ...(all.length > rows.length ? ['', `${all.length - rows.length} more rows are left out.`] : []),
    ...diff.warnings.slice(0, 20).flatMap((text) => ['', `> ${escape(printable(text, 400))}`]),
    '',
  ].join('\n');
}
