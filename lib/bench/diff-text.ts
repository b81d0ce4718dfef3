import { alignColumns } from '../outputs/table';
import { formatEstimate, formatRuns, printable } from '../util/text';
import type { Diff, DiffRow } from './diff';

const HEADING = ['name', 'verdict', 'before', 'after', 'change', '95% interval', 'runs'];
const NAME_WIDTH = 60;
/** Keeps the Markdown well below the size limit of a comment on a pull request. */
const MARKDOWN_ROWS = 100;

function formatChange(ratio: number): string {
  const percent = 100 * (ratio - 1);
  return `${percent < 0 ? '-' : '+'}${Math.abs(percent).toFixed(Math.abs(percent) < 100 ? 1 : 0)}%`;
}

type Named = Pick<DiffRow, 'name' | 'kind'>;

/**
 * Gives each row a title. Where two would look the same, it uses the whole name, and if that is not enough adds the
 * kind.
 */
function titlesOf(rows: Named[]): Map<Named, string> {
  const titles = new Map(rows.map((row) => [row, printable(row.name, NAME_WIDTH)]));
  for (const longer of [
    ({ name }: Named) => printable(name),
    ({ name, kind }: Named) => `${printable(name)} (${kind})`,
  ]) {
    const counts = new Map<string, number>();
    for (const title of titles.values()) counts.set(title, (counts.get(title) ?? 0) + 1);
    for (const [row, title] of titles) if (counts.get(title)! > 1) titles.set(row, longer(row));
  }
  return titles;
}

function cellsOf({ verdict, before, after, ratio, interval }: DiffRow): string[] {
  return [
    verdict,
    formatEstimate(before.medianNs, before.timed),
    formatEstimate(after.medianNs, after.timed),
    formatChange(ratio),
    interval[1] < 100 * ratio ? interval.map(formatChange).join(' to ') : 'too few runs',
    [...new Set([before, after].map(formatRuns))].join(' / '),
  ];
}

function allCells({ rows, added, missing }: Diff): string[][] {
  const titles = titlesOf([...rows, ...added, ...missing]);
  const paired = (row: DiffRow): string[] => [titles.get(row)!, ...cellsOf(row)];
  const lone = (word: string, entry: Diff['added'][number]): string[] => {
    const time = formatEstimate(entry.medianNs, entry.timed);
    return [
      titles.get(entry)!,
      word,
      ...(word === 'new' ? ['', time] : [time, '']),
      '',
      '',
      formatRuns(entry),
    ];
  };
  const changed = rows.filter(({ verdict }) => verdict === 'slower' || verdict === 'faster');
  return [
    ...changed.map(paired),
    ...added.map((entry) => lone('new', entry)),
    ...missing.map((entry) => lone('missing', entry)),
    ...rows.slice(changed.length).map(paired),
  ];
}

function verdictCounts(diff: Diff): string {
  const counts = new Map<string, number>();
  for (const [, word] of allCells(diff)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const parts = [...counts].map(([word, count]) => `${count} ${word}`);
  return `${parts.join(', ') || 'Nothing to compare'}, at a threshold of ${diff.thresholdPercent}%.`;
}

export function formatDiffTable(diff: Diff): string {
  const warnings = diff.warnings.map((text) => `Warning: ${printable(text)}`);
  return [...alignColumns([HEADING, ...allCells(diff)], 2), '', verdictCounts(diff), ...warnings, ''].join(
    '\n',
  );
}

/** Escapes a name from the traced program, so that no part of it is rendered as markup, a link or a mention. */
function escape(text: string): string {
  return text.replace(/[\\`*_[\]<>|~&$!]/g, '\\$&').replace(/[@#:]|www(?=\.)|\bGH(?=-\d)/gi, '$&\u200b');
}

export function formatDiffMarkdown(diff: Diff): string {
  const all = allCells(diff);
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const rows = all
    .slice(0, MARKDOWN_ROWS)
    .map(([name, word, ...rest]) => line([escape(name), word === 'slower' ? '**slower**' : word, ...rest]));
  return [
    `**GPU time:** ${verdictCounts(diff)}`,
    '',
    line(HEADING),
    line(HEADING.map((_, column) => (column < 2 ? ':--' : '--:'))),
    ...rows,
    ...(all.length > rows.length ? ['', `${all.length - rows.length} more rows are left out.`] : []),
    ...diff.warnings.slice(0, 20).flatMap((text) => ['', `> ${escape(printable(text, 400))}`]),
    '',
  ].join('\n');
}
