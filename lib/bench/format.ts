import { isOutermostWork, kindNamed } from '../model/kinds';
import { alignColumns } from '../outputs/table';
import { formatCount, formatDuration, formatEstimate, formatPercent, printable } from '../util/text';
import { nameSuffix } from './axes';
import type { Measurement } from './types';

const KERNELS_SHOWN = 5;
const FIGURES = ['GPU', '±', 'spread', 'host', 'samples', 'GB/s', 'of peak', 'GFLOP/s', 'of peak', 'cache'];

function formatRate(rate: number | undefined): string {
  if (rate === undefined) return '';
  return rate >= 100 ? formatCount(Math.round(rate)) : rate.toPrecision(3);
}

function nameWithoutParameters({ name, parameters = {} }: Measurement): string {
  const suffix = nameSuffix(parameters);
  return name.endsWith(suffix) ? name.slice(0, name.length - suffix.length) : name;
}

function formatShareOfPeak(share: number | undefined): string {
  return share === undefined ? '' : formatPercent(share);
}

/** Rows for the kernels of one iteration. If the tracer timed no kernels, the program's own zones take their place. */
function kernelRows({ zones, zoneIterations, parameters }: Measurement): [name: string, time: string][] {
  const work = zones.filter(({ kind }) => isOutermostWork(kindNamed(kind)));
  const shown = work.length > 0 ? work : zones.filter(({ kind }) => kind === 'zone');
  // In a table over axes, a row for the only kernel would just repeat each time.
  if (parameters && shown.length === 1) return [];
  return shown.slice(0, KERNELS_SHOWN).map((row) => {
    const { name, count, totalNs } = row;
    const times = Math.round(count / zoneIterations);
    return [
      `  ${printable(name, 40)}${times > 1 ? ` ×${times}` : ''}`,
      formatEstimate(totalNs / zoneIterations, row),
    ];
  });
}

/** The cells from the column "GPU" on. */
function figuresOf(measurement: Measurement): string[] {
  const { medianNs, intervalNs, shareOfPeak } = measurement;
  const noise = (intervalNs[1] - intervalNs[0]) / 2 / medianNs;
  return [
    formatDuration(medianNs),
    noise < 10 ? formatPercent(noise) : '?',
    formatPercent(measurement.spread),
    formatDuration(measurement.hostNs),
    formatCount(measurement.samplesNs.length),
    formatRate(measurement.gbPerSecond),
    formatShareOfPeak(shareOfPeak?.gbPerSecond),
    formatRate(measurement.gflops),
    formatShareOfPeak(shareOfPeak?.gflops),
    measurement.coldCache ? 'cold' : '',
  ];
}

/** A line for each device, and for each peak that a share refers to. */
function deviceLines({ device, driver, peak }: Measurement): string[] {
  return [
    device && `${device}, driver ${driver}`,
    peak?.gbPerSecond && `Peak bandwidth of ${device}: ${formatRate(peak.gbPerSecond)} GB/s`,
    peak?.gflops && `Peak arithmetic of ${device}: ${formatRate(peak.gflops)} GFLOP/s`,
  ].filter((line): line is string => Boolean(line));
}

/**
 * Formats measurements as a table for a terminal. Each has a row, with its costliest kernels beneath it, and each axis
 * of measureAxes() has a column. The devices, their peaks and the warnings follow the table.
 *
 * @throws It never throws when it is given what measure() returned. It does not check its argument.
 * @example
 * import { formatMeasurements, measure } from 'gpu-tracer/bench';
 *
 * console.log(formatMeasurements(await measure(tracer, 'matmul', runGpuWork)));
 */
export function formatMeasurements(given: Measurement | readonly Measurement[]): string {
  const measurements = [given].flat();
  const axes = [...new Set(measurements.flatMap(({ parameters = {} }) => Object.keys(parameters)))];
  const rows = [['name', ...axes.map((axis) => printable(axis)), ...FIGURES]];
  for (const each of measurements) {
    const values = axes.map((axis) => printable(`${each.parameters?.[axis] ?? ''}`, 48));
    rows.push([printable(nameWithoutParameters(each), 48), ...values, ...figuresOf(each)]);
    for (const [name, time] of kernelRows(each)) rows.push([name, ...axes.map(() => ''), time]);
  }
  const used = rows[0]
    .map((_, column) => column)
    .filter((column) => rows.slice(1).some((row) => row[column]));
  const table = rows.map((row) => used.map((column) => row[column] ?? ''));
  const devices = new Set(measurements.flatMap(deviceLines));
  const warnings = measurements.flatMap(({ name, warnings }) =>
    warnings.map((text) => `Warning, ${name}: ${text}`),
  );
  return [...alignColumns(table, 1), ...[...devices, ...warnings].map((line) => printable(line))].join('\n');
}
