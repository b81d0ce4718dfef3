// The ranked variants of a kernel in a terminal.

import type { Failure, RankedVariant, Tuning } from '../../analysis/ranking';
import { formatDuration, printable, shortName } from '../../util/text';
import { alignColumns, joinParagraphs, shortRowName } from '../table';
import { type Terminal, wrapText, wrapWarnings } from '../terminal';
import { formatShape, SOFTWARE } from './sentences';

const NAME_WIDTH = 36;
/** A larger error is a mistake, and not a loss of precision. */
const SMALL_ERROR = 0.1;

const FAILURES: Record<Failure, string> = {
  differs: 'gives other results',
  changesInputs: 'changes its inputs',
  doesNotCompile: 'does not compile',
  hangs: 'hangs',
  fails: 'fails',
};

const speedOf = (ratio: number): string => (1 / ratio).toFixed(ratio > 0.1 ? 2 : 1);

function outputsCell({ outputs }: RankedVariant): string {
  if (outputs?.level === 'close')
    return outputs.error ? `within ${outputs.error.toExponential(0)}` : 'within 1 step';
  return outputs?.level === 'varies' ? 'vary alike' : (outputs?.level ?? '');
}

function cellsOf(variant: RankedVariant): string[] {
  const { name, verdict, workgroups, workgroupSize, medianNs, ratio, interval } = variant;
  return [
    shortRowName(name, NAME_WIDTH),
    `${formatShape(workgroups!)} of ${formatShape(workgroupSize!)}`.replaceAll(' × ', '×'),
    outputsCell(variant),
    verdict ?? '',
    formatDuration(medianNs!),
    ratio ? `${speedOf(ratio)}×` : '',
    interval?.[0] ? `${speedOf(interval[1])} to ${speedOf(interval[0])}` : '',
  ];
}

/** For the variants whose outputs differ. */
function hintsOf({ variants }: Tuning): string[] {
  const different = variants.filter(({ status }) => status === 'differs');
  const errors = different.flatMap(({ outputs }) =>
    outputs?.error && outputs.error < SMALL_ERROR ? outputs.error : [],
  );
  const far = different.find(({ outputs }) => !(outputs?.error && outputs.error < SMALL_ERROR));
  return [
    ...(errors.length > 0
      ? [
          `If that is near enough, as it may be with f16, add --tolerance ${(2 * Math.min(...errors)).toExponential(0)}.`,
        ]
      : []),
    ...(far
      ? [
          `${printable(far.name)} ran as ${formatShape(far.workgroups!)} workgroups of ${formatShape(far.workgroupSize!)}. If it needs others, add a line "// workgroups: X,Y,Z".`,
        ]
      : []),
  ];
}

function conclusion({ variants, winner }: Tuning): string {
  const best = variants.find(({ name }) => name === winner);
  if (best) return `${printable(best.name)} is ${speedOf(best.ratio!)} times as fast as the original.`;
  return variants.some(({ verdict }) => verdict) ? 'No variant is surely faster than the original.' : '';
}

export function formatTuning(tuning: Tuning, terminal: Terminal): string {
  const [{ name, device, variants, tolerance, isSoftware }, { width, style }] = [tuning, terminal];
  const passed = variants.filter(({ status }) => status === 'ok');
  const [heading, ...rows] = alignColumns(
    [
      ['variant', 'workgroups', 'outputs', 'verdict', 'time', 'speed', '95% interval'],
      ...passed.map(cellsOf),
    ],
    4,
  );
  const failures = variants.flatMap(({ name, status, reason }) =>
    status === 'ok' ? [] : `${printable(name)} ${FAILURES[status]}: ${printable(reason!, 400)}.`,
  );
  const rule = `Outputs may differ by ${tolerance.f32.toExponential()} of their size if they are f32, ${tolerance.f16.toExponential()} if f16, and 0 if integers.`;
  return joinParagraphs([
    [style.bold(`${shortName(name)} on ${printable(device, 60)}`), style.dim(rule)],
    [
      style.dim(heading),
      ...rows.map((row, index) => (passed[index].name === tuning.winner ? style.figure(row) : row)),
    ],
    [
      ...failures.flatMap((text) => wrapText(text, terminal.isLog ? Infinity : width)).map(style.warning),
      ...hintsOf(tuning).flatMap((text) => wrapText(text, width)),
    ],
    [
      ...wrapText(conclusion(tuning), width).map(style.bold),
      ...(isSoftware ? [style.warning(SOFTWARE)] : []),
      ...wrapWarnings(tuning.warnings, terminal),
    ],
  ]);
}
