// A diff for a terminal, and as Markdown.

import { alignColumns, joinParagraphs } from '../table';
import { printable } from '../../util/text';
import { HEADING, OTHERS_HEADING, partLines, summaryOf, tablesOf, type TableRow } from './cells';
import { elapsedLines } from './elapsed';
import { metricRowsOf, METRICS_HEADING, METRICS_TITLE } from './gpu-metrics';
import type { Diff } from '../../analysis/diff/types';

/** These keep the Markdown well below the size limit of a comment on a pull request. */
const MARKDOWN_ROWS = 100;
const MARKDOWN_METRIC_ROWS = 20;
const MARKDOWN_NOTES = 20;

/** Lines up a table whose first two columns and last column are text. */
export function alignWithText(rows: string[][]): string[] {
  const aligned = alignColumns(
    rows.map((cells) => cells.with(-1, '|')),
    2,
  );
  return aligned.map((line, i) => (line.slice(0, -1) + rows[i].at(-1)!).trimEnd());
}

function tableLines([rows, others]: TableRow[][]): string[] {
  if (rows.length === 0) return [];
  const lines = alignWithText([HEADING, ...[...rows, ...others].map(({ cells }) => cells)]);
  return others.length > 0 ? lines.toSpliced(1 + rows.length, 0, '', OTHERS_HEADING) : lines;
}

export function formatDiffTable(diff: Diff): string {
  const warnings = diff.warnings.map((text) => `Warning: ${printable(text)}`);
  const tables = tablesOf(diff);
  const metrics = metricRowsOf(tables.flat());
  return joinParagraphs([
    partLines(diff),
    tableLines(tables),
    metrics.length > 0 ? [METRICS_TITLE, ...alignWithText([METRICS_HEADING, ...metrics])] : [],
    [summaryOf(diff), ...elapsedLines(diff), ...warnings],
  ]);
}

/** Escapes a name from the traced program, so that no part of it is rendered as markup, a link or a mention. */
function escape(text: string): string {
  return text.replace(/[\\`*_[\]<>|~&$!]/g, '\\$&').replace(/[@#:]|www(?=\.)|\bGH(?=-\d)/gi, '$&\u200b');
}

export function markdownTable(heading: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const shown = rows.map((cells) => {
    const escaped = cells.map(escape);
    return line(['slower', 'grew'].includes(escaped[1]) ? escaped.with(1, `**${escaped[1]}**`) : escaped);
  });
  const alignments = heading.map((_, column) =>
    column < 2 || column === heading.length - 1 ? ':--' : '--:',
  );
  return [line(heading), line(alignments), ...shown].join('\n');
}

export const markdownNotes = (notes: string[]): string[] =>
  notes.slice(0, MARKDOWN_NOTES).map((text) => `> ${escape(printable(text, 400))}`);

export function formatDiffMarkdown(diff: Diff): string {
  const tables = tablesOf(diff);
  const all = tables.flat();
  // A slower row is the reason for the exit status, so it is shown however small it is.
  const first = all.filter(({ change }) => change === diff.total || change.verdict === 'slower');
  const shown = new Set([...new Set([...first, ...all])].slice(0, MARKDOWN_ROWS));
  const [rows, others] = tables.map((part) => part.filter((row) => shown.has(row)).map(({ cells }) => cells));
  const metrics = metricRowsOf([...shown]).slice(0, MARKDOWN_METRIC_ROWS);
  const notes = [...(diff.refusal ? [diff.refusal] : []), ...diff.warnings];
  const paragraphs = [
    ...partLines(diff),
    `**GPU time:** ${summaryOf(diff)}`,
    ...elapsedLines(diff),
    ...(rows.length > 0 ? [markdownTable(HEADING, rows)] : []),
    ...(others.length > 0 ? [OTHERS_HEADING, markdownTable(HEADING, others)] : []),
    ...(all.length > shown.size ? [`${all.length - shown.size} more rows are left out.`] : []),
    ...(metrics.length > 0 ? [METRICS_TITLE, markdownTable(METRICS_HEADING, metrics)] : []),
    ...markdownNotes(notes),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
