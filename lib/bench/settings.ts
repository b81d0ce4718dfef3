// Checks the options of the benchmark functions, and fills in their defaults.

import { checkInteger, checkKeys, invalid, invalidOption } from '../util/check-arguments';
import { GpuTracerError } from '../util/errors';
import type { SamplingLimits } from './sampling';
import { RATES } from './share-of-peak';
import type { DevicePeak, MeasureOptions } from './types';
import { type Device, isWebGpuDevice } from './webgpu/device';

/** What runs around each iteration, and is not timed. */
export interface UntimedSteps {
  setup?: () => unknown;
  teardown?: () => unknown;
  coldCache?: Device | (() => unknown);
}

export interface MeasureSettings extends SamplingLimits, Pick<MeasureOptions, 'bytes' | 'flops'> {
  steps: UntimedSteps;
  peak?: Device | Partial<DevicePeak>;
}

export const STEP_KEYS = ['setup', 'teardown', 'coldCache'];
export const MEASURE_KEYS = [
  'maxTimeMs',
  'minSamples',
  'targetNoise',
  'bytes',
  'flops',
  'peak',
  ...STEP_KEYS,
];

export function checkName(name: unknown): void {
  if (typeof name !== 'string' || name === '') throw invalid('name', name, 'a string that is not empty');
}

export function checkSteps(options: Record<string, unknown>): UntimedSteps {
  const { setup, teardown } = options;
  for (const [key, value] of Object.entries({ setup, teardown })) {
    if (value !== undefined && typeof value !== 'function') throw invalidOption(key, value, 'a function');
  }
  const coldCache = options.coldCache === false ? undefined : options.coldCache;
  if (coldCache !== undefined && typeof coldCache !== 'function' && !isWebGpuDevice(coldCache)) {
    const expected =
      "the GPUDevice that does the work, or without WebGPU a function that submits work which evicts the GPU's caches";
    throw invalidOption('coldCache', coldCache, expected);
  }
  return { setup, teardown, coldCache } as UntimedSteps;
}

function checkPeakFigures(given: unknown): Partial<DevicePeak> {
  if (typeof given !== 'object' || given === null || !RATES.some((rate) => rate in given)) {
    const expected = 'the GPUDevice that does the work, or its figures as { gbPerSecond, gflops }';
    throw invalidOption('peak', given, expected);
  }
  const peak = checkKeys('peak', given, [...RATES, 'device']);
  for (const rate of RATES) {
    const value = peak[rate];
    if (value !== undefined && !(typeof value === 'number' && value > 0 && value < Infinity))
      throw invalidOption(`peak.${rate}`, value, 'a number above 0');
  }
  if (peak.device !== undefined && typeof peak.device !== 'string')
    throw invalidOption('peak.device', peak.device, 'the name of the device, or leave it out');
  return peak;
}

function checkPeak({ peak: given, bytes, flops }: Record<string, unknown>): MeasureSettings['peak'] {
  if (given === undefined) return undefined;
  const peak = isWebGpuDevice(given) ? given : checkPeakFigures(given);
  const has = (rate: (typeof RATES)[number]): boolean => isWebGpuDevice(peak) || peak[rate] !== undefined;
  if ((bytes !== undefined && has('gbPerSecond')) || (flops !== undefined && has('gflops'))) return peak;
  throw new GpuTracerError(
    'ERR_INVALID_OPTION',
    'The option peak has no rate to compare with. Pass the option bytes for a share of gbPerSecond, or the option ' +
      'flops for a share of gflops.',
  );
}

export function checkSettings(given: unknown, keys = MEASURE_KEYS): MeasureSettings {
  const options = checkKeys('', given, keys);
  const amount = (key: string): number | undefined => {
    const value = options[key];
    if (value === undefined || (typeof value === 'number' && value >= 0 && value < Infinity)) return value;
    throw invalidOption(key, value, 'a number, 0 or more');
  };
  return {
    maxTimeMs: amount('maxTimeMs') ?? 800,
    minSamples: checkInteger('minSamples', options.minSamples ?? 10, 1, 100_000),
    targetNoise: amount('targetNoise') ?? 0.002,
    bytes: amount('bytes'),
    flops: amount('flops'),
    steps: checkSteps(options),
    peak: checkPeak(options),
  };
}
