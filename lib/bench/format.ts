import { isKernel, kindNamed } from '../model/kinds';
import { alignColumns } from '../outputs/table';
import { formatCount, formatDuration, formatEstimate, formatPercent, printable } from '../util/text';
import type { Measurement } from './types';

const KERNELS_SHOWN = 5;

function formatRate(rate: number | undefined): string {
  if (rate === undefined) return '';
  return rate >= 100 ? formatCount(Math.round(rate)) : rate.toPrecision(3);
}

/** Rows for the kernels of one iteration. If the tracer timed no kernels, the program's own zones take their place. */
function kernelRows({ zones, zoneIterations }: Measurement): string[][] {
  const work = zones.filter(({ kind }) => isKernel(kindNamed(kind)));
  const shown = work.length > 0 ? work : zones.filter(({ kind }) => kind === 'zone');
  return shown.slice(0, KERNELS_SHOWN).map(({ name, count, totalNs, timed }) => {
    const times = Math.round(count / zoneIterations);
    return [
      `  ${printable(name, 40)}${times > 1 ? ` ×${times}` : ''}`,
      formatEstimate(totalNs / zoneIterations, timed),
    ];
  });
}

/**
 * Formats measurements as a table for a terminal. Each has a row, with its costliest kernels beneath it. The devices
 * and the warnings follow the table.
 *
 * @throws It never throws when it is given what measure() returned. It does not check its argument.
 * @example
 * import { formatMeasurements, measure } from 'gpu-tracer/bench';
 *
 * console.log(formatMeasurements(await measure(tracer, 'matmul', runGpuWork)));
 */
export function formatMeasurements(given: Measurement | readonly Measurement[]): string {
  const measurements = [given].flat();
  const rows = [['name', 'GPU', '±', 'spread', 'host', 'samples', 'GB/s', 'GFLOP/s']];
  for (const each of measurements) {
    const { medianNs, intervalNs } = each;
    const noise = (intervalNs[1] - intervalNs[0]) / 2 / medianNs;
    rows.push([
      printable(each.name, 48),
      formatDuration(medianNs),
      noise < 10 ? formatPercent(noise) : '?',
      formatPercent(each.spread),
      formatDuration(each.hostNs),
      formatCount(each.samplesNs.length),
      formatRate(each.gbPerSecond),
      formatRate(each.gflops),
    ]);
    rows.push(...kernelRows(each));
  }
  const used = rows[0]
    .map((_, column) => column)
    .filter((column) => rows.slice(1).some((row) => row[column]));
  const table = rows.map((row) => used.map((column) => row[column] ?? ''));
  const devices = new Set(
    measurements.filter(({ device }) => device).map((each) => `${each.device}, driver ${each.driver}`),
  );
  const warnings = measurements.flatMap(({ name, warnings }) =>
    warnings.map((text) => `Warning, ${name}: ${text}`),
  );
  return [...alignColumns(table, 1), ...[...devices, ...warnings].map((line) => printable(line))].join('\n');
}
