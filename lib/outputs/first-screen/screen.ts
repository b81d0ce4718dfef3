// What `gpu-tracer run` prints at its end: the ranked advice, the top kernels, the warnings and the cost, on one screen.

import type { Report, ReportRow } from '../../analysis/report';
import { isRoutine } from '../../analysis/warnings';
import { displayWidth } from '../../util/display-width';
import { formatCounted, printable } from '../../util/text';
import { countLines } from '../count-lines';
import { joinParagraphs, untimedLines } from '../table';
import { heightOf, PLAIN, type Terminal, wrapText, wrapWarnings } from '../terminal';
import { headlineCells } from './advice-cells';
import { adviceLines } from './advice-lines';
import { costSentence, counterLines, frameSentences, kernelLines, samplerSentence } from './figures';
import { outlierLines } from './outlier-lines';

/** The screen has 24 lines, and an empty one parts it from what the program printed. */
const MAX_LINES = 23;

const NO_ADVICE = 'No waste was found, and no one kernel or cause takes much of the time.';

export interface Surroundings extends Terminal {
  /** What must be read before any figure. */
  readonly lead?: readonly string[] | undefined;
  /** The warnings that the trace does not hold. They are never cut, because nothing else would show them. */
  readonly ownWarnings: readonly string[];
  /** The name of a software driver that ran some of the work. */
  readonly software: string | undefined;
  /** The rows of `--by zone`, if they may be shown. */
  readonly byZone?: readonly ReportRow[];
  /** The lines that end the screen. */
  readonly footer: readonly string[];
}

/** How many of each are shown. Of a warning that is not whole, only the first sentence is. */
interface Amounts {
  advice: number;
  remedies: number;
  kernels: number;
  counters: number;
  slowFrames: number;
  slowZones: number;
  warnings: number;
  wholeWarnings: number;
}

const LEAST: Amounts = {
  advice: 1,
  remedies: 0,
  kernels: 1,
  counters: 0,
  slowFrames: 0,
  slowZones: 0,
  warnings: 0,
  wholeWarnings: 0,
};

/** The room goes to these, in this order. */
const WISHES: [keyof Amounts, number][] = [
  ['warnings', 3],
  ['slowZones', 1],
  ['advice', 3],
  ['counters', MAX_LINES],
  ['slowFrames', 1],
  ['advice', 7],
  ['warnings', MAX_LINES],
  ['wholeWarnings', MAX_LINES],
  ['advice', 9],
  ['kernels', 3],
  ['slowZones', 2],
  ['remedies', 6],
  ['kernels', 5],
  ['slowFrames', 3],
  ['remedies', 9],
];

/** Whoever asks for GPU metrics wants to see the kernels. */
const WISHES_WITH_LIMITS = WISHES.toSpliced(3, 0, ['kernels', 6]);

function headline(report: Report, { width, style }: Terminal): string[] {
  const cells = headlineCells(report);
  // The GPU's share stays, however small it is.
  while (displayWidth(cells.join('   ')) > width)
    cells.splice(
      cells.findLastIndex((cell) => !cell.startsWith('GPU ')),
      1,
    );
  return cells.length > 0 ? [style.bold(cells.join('   '))] : [];
}

const firstSentence = (text: string): string => text.split(/(?<=\.) (?=[A-Z])/)[0];

function warningLines(report: Report, around: Surroundings, amounts: Amounts): string[] {
  const { ownWarnings, software, width, style } = around;
  const others = report.warnings.filter((text) => !isRoutine(text));
  const shown = others
    .slice(0, amounts.warnings)
    .map((text, i) => (i < amounts.wholeWarnings ? text : firstSentence(text)));
  const hidden = others.length - shown.length;
  const notes = [
    ...(hidden > 0 ? [`The report has ${formatCounted(hidden, 'more warning')}.`] : []),
    ...(software === undefined
      ? []
      : [`Times from a software driver tell little about a GPU: ${printable(software, 44)}.`]),
    ...report.warnings.filter(isRoutine).map(firstSentence),
  ];
  return [
    ...wrapWarnings([...ownWarnings, ...shown], around),
    ...notes.flatMap((text) => wrapText(text, width)).map(style.warning),
    ...wrapText(
      [...untimedLines(report.dropped), costSentence(report), samplerSentence(report)].join(' ').trim(),
      width,
    ),
  ];
}

function render(report: Report, around: Surroundings, amounts: Amounts): string {
  const { width, style, isLog, lead = [], footer } = around;
  const [top, advice] = [headline(report, around), report.advice.slice(0, amounts.advice)];
  const more = report.advice.length - advice.length;
  return joinParagraphs([
    lead.flatMap((text) => wrapText(text, isLog ? Infinity : width)).map(style.warning),
    [...top, ...frameSentences(report, amounts.slowFrames).flatMap((text) => wrapText(text, width))],
    outlierLines(report, amounts.slowZones, width),
    [
      ...(advice.length === 0 && top.length > 0
        ? [NO_ADVICE]
        : adviceLines(advice, amounts.remedies, width, style)),
      ...(more > 0 ? [style.dim(`The report has ${more} more.`)] : []),
    ],
    // Without times, the counts are what a reader can go by.
    report.zones.length === 0 && report.counts.draws
      ? countLines(report.counts).flatMap((text) => wrapText(text, width))
      : kernelLines(report, around.byZone ?? [], amounts.kernels, around),
    counterLines(report, amounts.counters),
    [...warningLines(report, around, amounts), ...footer],
  ]);
}

export function formatFirstScreen(report: Report, around: Surroundings): string {
  // There is then little else to say than the advice and the warnings.
  if (report.zones.length === 0)
    return render(report, around, {
      ...LEAST,
      advice: Infinity,
      remedies: Infinity,
      counters: Infinity,
      warnings: Infinity,
      wholeWarnings: Infinity,
    });
  const amounts = { ...LEAST };
  const fits = (wish: Partial<Amounts>): boolean =>
    heightOf(render(report, { ...around, style: PLAIN }, { ...amounts, ...wish }), around.width) <= MAX_LINES;
  for (const [name, most] of report.zones.some(({ limit }) => limit) ? WISHES_WITH_LIMITS : WISHES) {
    // Showing all may take fewer lines than showing some, which needs a line about the rest.
    let count = most;
    while (count > amounts[name] && !fits({ [name]: count })) count--;
    amounts[name] = Math.max(amounts[name], count);
  }
  return render(report, around, amounts);
}
