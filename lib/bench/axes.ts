// Measures a benchmark at each combination of its parameters.

import { checkFunction, checkKeys, invalid } from '../util/check-arguments';
import { GpuTracerError } from '../util/errors';
import { checkTracer } from '../tracer/check-tracer';
import type { GpuTracer } from '../tracer/types';
import { measure } from './measure';
import { checkName, MEASURE_KEYS } from './settings';
import type { Axes, AxisValue, BenchmarkCase, Measurement, MeasureOptions, ParametersOf } from './types';

type Combination = Record<string, AxisValue>;

/** With the default time limit, this many take up to two hours. More are taken for a mistake. */
const MAX_COMBINATIONS = 10_000;

const isAxisValue = (value: unknown): boolean =>
  typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);

/** What follows the benchmark's name in that of a measurement, as in " size=256 kernel=tiled". */
export function nameSuffix(parameters: Combination): string {
  return Object.entries(parameters)
    .map(([axis, value]) => ` ${axis}=${value}`)
    .join('');
}

/** Every combination of the axes' values. The last axis changes fastest, as in nested loops. */
function combinationsOf(axes: unknown): Combination[] {
  if (typeof axes !== 'object' || axes === null || Array.isArray(axes) || Object.keys(axes).length === 0)
    throw invalid('axes', axes, 'an object with an array for each parameter, such as { size: [256, 512] }');
  let combinations: Combination[] = [{}];
  for (const [axis, values] of Object.entries(axes)) {
    if (!Array.isArray(values) || values.length === 0)
      throw invalid(`axes.${axis}`, values, 'an array with at least one value');
    const bad = values.findIndex((value) => !isAxisValue(value));
    if (bad >= 0) {
      const expected =
        'a string, a finite number or a boolean. For anything else, pass a name and look it up';
      throw invalid(`axes.${axis}[${bad}]`, values[bad], expected);
    }
    if (combinations.length * values.length > MAX_COMBINATIONS) {
      const message = `The axes have more than ${MAX_COMBINATIONS} combinations. Pass fewer values.`;
      throw new GpuTracerError('ERR_INVALID_ARGUMENT', message);
    }
    combinations = combinations.flatMap((earlier) =>
      values.map((value: AxisValue) => ({ ...earlier, [axis]: value })),
    );
  }
  return combinations;
}

/** `gpu-tracer diff` pairs measurements by their names, so no two may have the same. */
function checkDistinct(names: readonly string[]): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) {
      const message = `Two combinations would be named "${name}". List each value of an axis only once.`;
      throw new GpuTracerError('ERR_INVALID_ARGUMENT', message);
    }
    seen.add(name);
  }
}

function checkCase(name: string, prepared: unknown): BenchmarkCase {
  if (typeof prepared === 'function') return { iteration: prepared as () => unknown };
  const { iteration, dispose } = (prepared ?? {}) as Record<string, unknown>;
  if (typeof iteration !== 'function') {
    const expected = 'the function to measure, an object that has it as `iteration`, or null to skip it';
    throw invalid(`What prepare() returned for "${name}"`, prepared, expected);
  }
  if (dispose !== undefined) checkFunction('dispose', dispose);
  return prepared as BenchmarkCase;
}

/**
 * Measures a benchmark at every combination of the values in `axes`, one after another. formatMeasurements() gives
 * each axis a column, and each measurement has a name of its own, such as "copy size=1024", for `gpu-tracer diff`.
 *
 * `prepare` is called once for each combination, and is not timed. It returns the function to measure, or an object
 * with that function as `iteration` and options that override `options`, or null to skip the combination. Errors
 * reject the promise.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if an axis is empty or repeats a value, if `prepare` returns
 *   anything else, or if it skips every combination.
 * @throws Any error of measure(), and of `prepare` or `dispose`.
 * @example
 * import { formatMeasurements, measureAxes } from 'gpu-tracer/bench';
 *
 * const axes = { size: [256, 512], tuned: [false, true] };
 * const results = await measureAxes(tracer, 'matmul', axes, ({ size, tuned }) => ({
 *   iteration: tuned ? runTunedGpuWork : runGpuWork,
 *   flops: 2 * size ** 3,
 * }));
 * console.log(formatMeasurements(results));
 */
export async function measureAxes<const A extends Axes>(
  tracer: GpuTracer,
  name: string,
  axes: A,
  prepare: (
    parameters: ParametersOf<A>,
  ) => BenchmarkCase | (() => unknown) | null | Promise<BenchmarkCase | (() => unknown) | null>,
  options: MeasureOptions = {},
): Promise<Measurement[]> {
  checkTracer(tracer);
  checkName(name);
  const combinations = combinationsOf(axes);
  const names = combinations.map((parameters) => name + nameSuffix(parameters));
  checkDistinct(names);
  checkFunction('prepare', prepare);
  checkKeys('', options, MEASURE_KEYS);

  const measurements: Measurement[] = [];
  for (const [index, parameters] of combinations.entries()) {
    const prepared = await prepare({ ...parameters } as ParametersOf<A>);
    if (prepared === null) continue;
    const { iteration, dispose, ...own } = checkCase(names[index], prepared);
    try {
      const measurement = await measure(tracer, names[index], iteration, { ...options, ...own });
      measurements.push({ ...measurement, parameters });
    } finally {
      await dispose?.();
    }
  }
  if (measurements.length > 0) return measurements;
  throw new GpuTracerError(
    'ERR_INVALID_ARGUMENT',
    `prepare() returned null for every combination of "${name}", so nothing was measured. Return a function for ` +
      'at least one.',
  );
}
