// The options that a tracer has in Node and in a page alike.

import { GpuTracerError } from '../util/errors';
import { suggest } from '../util/nearest';
import { DETAILS, OVERHEAD_RANGE } from '../format/records';
import type { Detail } from '../model/types';
import { checkBoolean, checkInteger, checkKeys, invalidOption, describeValue } from '../util/check-arguments';

export const DEFAULT_ZONES = 2 ** 18;
const MAX_ZONES = 2 ** 30;
const DEFAULT_TIMEOUT_MS = 60_000;
/** Longer timeouts are reduced to this: 100 days, which a double still holds exactly in nanoseconds. */
const MAX_TIMEOUT_MS = 8.64e9;

/** Those options after validation, with the defaults filled in. */
export interface CommonSettings {
  enabled: boolean;
  /** Not validated here, because a disabled tracer needs no WebGPU. */
  webgpu: unknown;
  detail: Detail;
  names: boolean;
  stacks: boolean;
  overhead: number | undefined;
  maxPendingZones: number;
  maxRetainedZones: number;
}

export const COMMON_KEYS = [
  'webgpu',
  'detail',
  'enabled',
  'names',
  'stacks',
  'overhead',
  'maxPendingZones',
  'maxRetainedZones',
];

export function checkCommonOptions(
  options: Record<string, unknown>,
  enabledByDefault: boolean,
): CommonSettings {
  const { detail = 'dispatch', maxPendingZones = DEFAULT_ZONES, maxRetainedZones = DEFAULT_ZONES } = options;
  if (!DETAILS.includes(detail as Detail)) {
    const advice = suggest(typeof detail === 'string' ? detail : '', DETAILS);
    throw new GpuTracerError(
      'ERR_INVALID_OPTION',
      `The option detail is ${describeValue(detail)}. ${advice}`,
    );
  }
  return {
    enabled: checkBoolean('enabled', options.enabled, enabledByDefault),
    webgpu: options.webgpu,
    detail: detail as Detail,
    names: checkBoolean('names', options.names, true),
    stacks: checkStacks(options, detail as Detail),
    overhead: checkOverhead(options, detail as Detail),
    maxPendingZones: checkInteger('maxPendingZones', maxPendingZones, 1, MAX_ZONES),
    maxRetainedZones: checkInteger('maxRetainedZones', maxRetainedZones, 0, MAX_ZONES),
  };
}

function checkStacks({ stacks, vulkan }: Record<string, unknown>, detail: Detail): boolean {
  if (!checkBoolean('stacks', stacks, false)) return false;
  if (vulkan === undefined && DETAILS.indexOf(detail) >= DETAILS.indexOf('dispatch')) return true;
  throw new GpuTracerError(
    'ERR_INVALID_OPTION',
    'The option stacks records where each WebGPU dispatch came from, so it needs the detail "dispatch" or "draw", and ' +
      'cannot be combined with the option vulkan.',
  );
}

function checkOverhead({ overhead, vulkan }: Record<string, unknown>, detail: Detail): number | undefined {
  if (overhead === undefined) return undefined;
  const [least, most] = OVERHEAD_RANGE;
  if (typeof overhead !== 'number' || !(overhead >= least && overhead <= most))
    throw invalidOption('overhead', overhead, `a number of per cent, from ${least} to ${most}`);
  if (vulkan === undefined && DETAILS.indexOf(detail) >= DETAILS.indexOf('dispatch')) return overhead;
  throw new GpuTracerError(
    'ERR_INVALID_OPTION',
    'The option overhead limits how many dispatches are timed, so it needs the detail "dispatch" or "draw", and cannot ' +
      'be combined with the option vulkan.',
  );
}

export interface WaitLimits {
  timeoutMs: number;
  signal?: AbortSignal;
}

/** Validates the options of flush() and close(). `keys` are the options that the calling method accepts. */
export function checkWaitOptions(given: unknown, keys = ['timeoutMs']): WaitLimits {
  if (given === undefined) return { timeoutMs: DEFAULT_TIMEOUT_MS };
  const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = checkKeys('', given, keys);
  if (typeof timeoutMs !== 'number' || !(timeoutMs >= 0)) {
    throw invalidOption('timeoutMs', timeoutMs, 'a number of milliseconds, 0 or more');
  }
  if (signal !== undefined && typeof (signal as AbortSignal | null)?.addEventListener !== 'function') {
    throw invalidOption('signal', signal, 'an AbortSignal');
  }
  return { timeoutMs: Math.min(timeoutMs, MAX_TIMEOUT_MS), signal: signal as AbortSignal | undefined };
}
