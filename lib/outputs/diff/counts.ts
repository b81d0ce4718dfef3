// A diff of counts, for a terminal, as Markdown and as HTML.

import type { CountChange, CountPlace, CountsDiff } from '../../analysis/diff/counts-diff';
import { NO_LABEL } from '../../model/uses';
import { COUNT_NAMES } from '../../query/counts/types';
import { formatCount, formatSum, printable, shortName } from '../../util/text';
import { joinParagraphs } from '../table';
import { escapeHtml, htmlPage, notesList } from '../html/plain-page';
import { DIFF_STYLE } from './html';
import { alignWithText, markdownNotes, markdownTable } from './text';

const HEADING = ['count', 'verdict', 'before', 'after', 'where'];

/** Bytes are given whole where rounding would make two values look the same. */
function formatterOf({ name }: CountChange, values: number[]): (value: number) => string {
  const rounded = (value: number): string => formatSum(value, COUNT_NAMES[name].unit) || '0';
  return new Set(values.map(rounded)).size < new Set(values).size
    ? (value) => `${formatCount(value)} B`
    : rounded;
}

function placeText(change: CountChange, { name, before, after, line }: CountPlace): string {
  if (name === NO_LABEL) return line ?? '';
  const values = [before, after].map(formatterOf(change, [before, after])).join(' → ');
  return `${shortName(name)} ${values}${line ? ` (${line})` : ''}`;
}

function rowsOf({ counts, refusal }: CountsDiff): string[][] {
  return (refusal ? [] : counts).map((change) => {
    const { name, verdict, before, after, where } = change;
    const format = formatterOf(change, [...(before ?? []), ...(after ?? [])]);
    const ranges = [before, after].map((range) => [...new Set(range)].map(format).join(' to '));
    const places = where.map((place) => placeText(change, place)).filter(Boolean);
    return [COUNT_NAMES[name].text, verdict, ...ranges, places.join('; ')];
  });
}

function summaryOf({ counts, refusal, thresholdPercent }: CountsDiff): string {
  if (refusal) return 'There is no verdict.';
  const grown = counts.filter(({ verdict }) => verdict === 'grew').map(({ name }) => COUNT_NAMES[name].text);
  const by = thresholdPercent > 0 ? ` by more than ${thresholdPercent}%` : '';
  return grown.length > 0 ? `These grew${by}: ${grown.join(', ')}.` : `No count grew${by}.`;
}

const notesOf = ({ refusal, warnings }: CountsDiff): string[] => [...(refusal ? [refusal] : []), ...warnings];

export function formatCountsTable(diff: CountsDiff): string {
  const warnings = diff.warnings.map((text) => `Warning: ${printable(text)}`);
  return joinParagraphs([
    diff.refusal ? [] : alignWithText([HEADING, ...rowsOf(diff)]),
    [summaryOf(diff), ...warnings],
  ]);
}

export function formatCountsMarkdown(diff: CountsDiff): string {
  const table = diff.refusal ? [] : [markdownTable(HEADING, rowsOf(diff))];
  return `${[`**GPU counts:** ${summaryOf(diff)}`, ...table, ...markdownNotes(notesOf(diff))].join('\n\n')}\n`;
}

export function formatCountsHtml(diff: CountsDiff): string {
  const row = (cells: string[], tag: string): string =>
    `<tr>${cells.map((cell) => `<${tag}${cell === 'grew' ? ' class="slower"' : ''}>${escapeHtml(cell)}</${tag}>`).join('')}</tr>`;
  const body = rowsOf(diff).map((cells) => row(cells, 'td'));
  const table = diff.refusal
    ? ''
    : `<table><thead>${row(HEADING, 'th')}</thead><tbody>${body.join('\n')}</tbody></table>`;
  return htmlPage(
    'GPU counts, before and after',
    DIFF_STYLE,
    `<h1>${escapeHtml(summaryOf(diff))}</h1>\n${notesList(notesOf(diff))}\n${table}`,
  );
}
