// A diff for a terminal, and as Markdown.

import { alignColumns, joinParagraphs } from '../table';
import { printable } from '../../util/text';
import { HEADING, OTHERS_HEADING, partLines, summaryOf, tablesOf, type TableRow } from './cells';
import type { Diff } from '../../analysis/diff/types';

/** These keep the Markdown well below the size limit of a comment on a pull request. */
const MARKDOWN_ROWS = 100;
const MARKDOWN_WARNINGS = 20;

const WHY = HEADING.length - 1;

function tableLines([rows, others]: TableRow[][]): string[] {
  if (rows.length === 0) return [];
  const all = [HEADING, ...[...rows, ...others].map(({ cells }) => cells)];
  const aligned = alignColumns(
    all.map((cells) => cells.with(WHY, '|')),
    2,
  );
  // The last column is text, and is aligned on its left.
  const lines = aligned.map((line, i) => (line.slice(0, -1) + all[i][WHY]).trimEnd());
  return others.length > 0 ? lines.toSpliced(1 + rows.length, 0, '', OTHERS_HEADING) : lines;
}

export function formatDiffTable(diff: Diff): string {
  const warnings = diff.warnings.map((text) => `Warning: ${printable(text)}`);
  return joinParagraphs([partLines(diff), tableLines(tablesOf(diff)), [summaryOf(diff), ...warnings]]);
}

/** Escapes a name from the traced program, so that no part of it is rendered as markup, a link or a mention. */
function escape(text: string): string {
  return text.replace(/[\\`*_[\]<>|~&$!]/g, '\\$&').replace(/[@#:]|www(?=\.)|\bGH(?=-\d)/gi, '$&\u200b');
}

function markdownTable(rows: TableRow[]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const shown = rows.map(({ cells }) => {
    const escaped = cells.map(escape);
    return line(escaped[1] === 'slower' ? escaped.with(1, '**slower**') : escaped);
  });
  const alignments = HEADING.map((_, column) => (column < 2 || column === WHY ? ':--' : '--:'));
  return [line(HEADING), line(alignments), ...shown].join('\n');
}

export function formatDiffMarkdown(diff: Diff): string {
  const tables = tablesOf(diff);
  const all = tables.flat();
  // A slower row is the reason for the exit status, so it is shown however small it is.
  const first = all.filter(({ change }) => change === diff.total || change.verdict === 'slower');
  const shown = new Set([...new Set([...first, ...all])].slice(0, MARKDOWN_ROWS));
  const [rows, others] = tables.map((part) => part.filter((row) => shown.has(row)));
  const notes = [...(diff.refusal ? [diff.refusal] : []), ...diff.warnings.slice(0, MARKDOWN_WARNINGS)];
  const paragraphs = [
    ...partLines(diff),
    `**GPU time:** ${summaryOf(diff)}`,
    ...(rows.length > 0 ? [markdownTable(rows)] : []),
    ...(others.length > 0 ? [OTHERS_HEADING, markdownTable(others)] : []),
    ...(all.length > shown.size ? [`${all.length - shown.size} more rows are left out.`] : []),
    ...notes.map((text) => `> ${escape(printable(text, 400))}`),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
