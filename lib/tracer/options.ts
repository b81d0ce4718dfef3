import { GpuTracerError } from '../util/errors';
import { suggest } from '../util/nearest';
import type { TracySettings } from '../outputs/tracy/settings';
import { type Counter, COUNTERS, DETAILS, OVERHEAD_RANGE } from '../format/records';
import type { Detail } from '../model/types';
import { checkBoolean, checkInteger, checkKeys, invalidOption, describeValue } from '../util/check-arguments';

const DEFAULT_ZONES = 2 ** 18;
const MAX_ZONES = 2 ** 30;
const DEFAULT_TIMEOUT_MS = 60_000;
/** Longer timeouts are reduced to this: 100 days, which a double still holds exactly in nanoseconds. */
const MAX_TIMEOUT_MS = 8.64e9;

/** TracerOptions after validation, with the defaults filled in. */
export interface TracerSettings {
  enabled: boolean;
  /** Not validated here, because reading a handle may need the addon, which a disabled tracer must not load. */
  vulkan: unknown;
  detail: Detail;
  output: string | undefined;
  console: boolean;
  tracy: TracySettings | undefined;
  counters: readonly Counter[];
  stacks: boolean;
  overhead: number | undefined;
  maxPendingZones: number;
  maxRetainedZones: number;
}

const KEYS = [
  'vulkan',
  'detail',
  'enabled',
  'output',
  'console',
  'tracy',
  'counters',
  'stacks',
  'overhead',
  'maxPendingZones',
  'maxRetainedZones',
];

export function checkOptions(given: unknown = {}): TracerSettings {
  const options = checkKeys('', given, KEYS);
  const {
    detail = 'dispatch',
    output,
    maxPendingZones = DEFAULT_ZONES,
    maxRetainedZones = DEFAULT_ZONES,
  } = options;
  if (!DETAILS.includes(detail as Detail)) {
    const advice = suggest(typeof detail === 'string' ? detail : '', DETAILS);
    throw new GpuTracerError(
      'ERR_INVALID_OPTION',
      `The option detail is ${describeValue(detail)}. ${advice}`,
    );
  }
  if (output !== undefined && (typeof output !== 'string' || output === '' || output.includes('\0'))) {
    throw invalidOption('output', output, 'the path of a file to write');
  }
  return {
    enabled: checkBoolean('enabled', options.enabled, process.env.GPU_TRACER_ENABLED !== '0'),
    vulkan: options.vulkan,
    detail: detail as Detail,
    output,
    console: checkBoolean('console', options.console, false),
    tracy: checkTracy(options.tracy),
    counters: checkCounters(options.counters),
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

function checkCounters(given: unknown = false): readonly Counter[] {
  if (typeof given === 'boolean') return given ? COUNTERS : [];
  if (!Array.isArray(given)) throw invalidOption('counters', given, 'true, false or an array of names');
  return Array.from(given, (name: unknown, index) => {
    if (COUNTERS.includes(name as Counter)) return name as Counter;
    const advice = suggest(typeof name === 'string' ? name : '', COUNTERS);
    throw new GpuTracerError(
      'ERR_INVALID_OPTION',
      `The option counters[${index}] is ${describeValue(name)}. ${advice}`,
    );
  });
}

function checkTracy(given: unknown = false): TracySettings | undefined {
  if (given === false) return undefined;
  const { port, host, waitAtExit } = checkKeys('tracy', given === true ? {} : given, [
    'port',
    'host',
    'waitAtExit',
  ]);
  if (host !== undefined && (typeof host !== 'string' || host === '')) {
    throw invalidOption('tracy.host', host, 'the address to listen on');
  }
  const { tracySettings } =
    require('../outputs/tracy/settings') as typeof import('../outputs/tracy/settings');
  return tracySettings({
    port: port === undefined ? undefined : checkInteger('tracy.port', port, 0, 65535),
    host,
    waitAtExit: waitAtExit === undefined ? undefined : checkBoolean('tracy.waitAtExit', waitAtExit, false),
  });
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
