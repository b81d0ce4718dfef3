// The ranked variants of a kernel in a terminal.

import type { Failure, RankedVariant, Tuning } from '../../analysis/ranking';
import { formatDuration, printable, shortName } from '../../util/text';
import { alignColumns, joinParagraphs, shortRowName } from '../table';
import { type Terminal, wrapText } from '../terminal';
import { formatShape, SOFTWARE } from './sentences';
import { warningLines } from './text';

const NAME_WIDTH = 36;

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
    status === 'ok'
      ? []
      : wrapText(
          `${printable(name)} ${FAILURES[status]}: ${printable(reason!, 400)}.`,
          terminal.isLog ? Infinity : width,
        ),
  );
  const rule = `Floats may differ by ${tolerance.f32.toExponential()} of their size (f16: ${tolerance.f16.toExponential()}), and integers not at all.`;
  return joinParagraphs([
    [style.bold(`${shortName(name)} on ${printable(device, 60)}`), style.dim(rule)],
    [
      style.dim(heading),
      ...rows.map((row, index) => (passed[index].name === tuning.winner ? style.figure(row) : row)),
    ],
    failures.map(style.warning),
    [
      ...wrapText(conclusion(tuning), width).map(style.bold),
      ...(isSoftware ? [style.warning(SOFTWARE)] : []),
      ...warningLines(tuning.warnings, terminal),
    ],
  ]);
}
