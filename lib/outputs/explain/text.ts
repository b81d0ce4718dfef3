// An explanation in a terminal.

import type { Explanation, Line } from '../../analysis/limits/types';
import { formatPercent, printable } from '../../util/text';
import { alignColumns, joinParagraphs } from '../table';
import { breakWord, type Terminal, wrapText, wrapWarnings } from '../terminal';
import { displayWidth } from '../../util/display-width';
import {
  cellOf,
  columnsOf,
  countsSentence,
  dispatchSentence,
  headingOf,
  headline,
  metricsSentence,
  noLimitSentence,
  rooflineSentence,
  titleOf,
} from './sentences';

const BAR_WIDTH = 8;
const EIGHTHS = ' ▏▎▍▌▋▊▉';
/** A line is hot from this share on. */
const HOT_SHARE = 0.01;
const MAX_HOT_LINES = 12;
/** If more lines lie among the hot ones, only their neighbours are shown. */
const MAX_WHOLE_LINES = 30;
/** Columns of counts are left out, that of integers and then the last, until the source has this much room. */
const MIN_SOURCE_WIDTH = 46;

function barOf(share: number): string {
  const eighths = Math.max(1, Math.round(8 * BAR_WIDTH * share));
  return '█'.repeat(eighths >> 3) + EIGHTHS[eighths % 8].trim();
}

/** The numbers of the lines to show. */
function shownLines(sources: readonly string[], hot: readonly Line[]): number[] {
  const all = sources.flatMap((text, index) => (text.trim() ? index + 1 : []));
  const isNear = (index: number): boolean =>
    hot.some(({ line }) => line >= (all[index - 1] ?? 0) && line <= (all[index + 1] ?? Infinity));
  const near = all.filter((_, index) => isNear(index));
  const between = all.filter((line) => line >= near[0] && line <= near.at(-1)!);
  return between.length <= MAX_WHOLE_LINES ? between : near;
}

function sourceLines({ wgsl, lines, limits, shareOf }: Explanation, { width, style }: Terminal): string[] {
  const named = new Set(limits.flatMap((limit) => limit.lines));
  const hot = lines
    .toSorted((a, b) => b.share - a.share)
    .filter(({ line, share }, rank) => named.has(line) || (rank < MAX_HOT_LINES && share >= HOT_SHARE));
  if (hot.length === 0) return [];
  const sources = wgsl.split(/\r?\n/).map((text) => text.replaceAll('\t', '  ').trimEnd());
  const numbers = shownLines(sources, hot);
  const [columns, byNumber] = [columnsOf(hot), new Map(lines.map((line) => [line.line, line]))];
  const figures = (): string[] =>
    alignColumns(
      [
        ['', '', ...columns.map(headingOf), 'line'],
        ...numbers.map((number) => {
          const line = byNumber.get(number);
          const bar =
            line && line.share >= HOT_SHARE ? [barOf(line.share), formatPercent(line.share)] : ['', ''];
          return [...bar, ...columns.map((name) => (line ? cellOf(line, name) : '')), `${number}`];
        }),
      ],
      1,
    );
  while (columns.length > 0 && displayWidth(figures()[0]) + MIN_SOURCE_WIDTH > width)
    columns.splice(columns.indexOf('integerOps'), 1);
  const [heading, ...rows] = figures();
  const room = width - displayWidth(heading) - 2;
  const indent = Math.min(...numbers.map((number) => sources[number - 1].search(/\S/)));
  const cut = (text: string): string =>
    displayWidth(text) > room ? `${breakWord(text, room - 1)[0]}…` : text;
  return [
    style.dim(`${heading}  The bar is the line's part of the ${shareOf}.`.slice(0, width)),
    ...numbers.flatMap((number, index) => {
      const skips = sources.slice(numbers[index - 1] ?? number, number - 1).some(Boolean);
      const row = `${rows[index]}  ${cut(printable(sources[number - 1].slice(indent), 2 * width))}`;
      return [
        ...(skips ? [style.dim('⋮'.padStart(displayWidth(heading)))] : []),
        hot.some(({ line }) => line === number) ? row : style.dim(row),
      ];
    }),
  ];
}

export function formatExplanation(explanation: Explanation, terminal: Terminal): string {
  const { width, style } = terminal;
  const wrap = (text: string, indent = ''): string[] =>
    wrapText(text, width - indent.length).map((line) => indent + line);
  return joinParagraphs([
    [style.bold(headline(explanation)), ...wrap(dispatchSentence(explanation))],
    [countsSentence, rooflineSentence, metricsSentence].flatMap((sentence) => wrap(sentence(explanation))),
    ...explanation.limits.map((limit, index) => [
      style.bold(`${index + 1}. ${titleOf(limit)}`),
      ...wrap(limit.evidence, '   '),
      ...wrap(limit.remedy, '   ').map(style.figure),
    ]),
    wrap(noLimitSentence(explanation)),
    sourceLines(explanation, terminal),
    wrapWarnings(explanation.warnings, terminal),
  ]);
}
