import { GpuTracerError } from '../util/errors';
import { suggest } from '../util/nearest';
import type { TracySettings } from '../outputs/tracy/settings';
import { type Counter, COUNTERS } from '../format/records';
import { checkBoolean, checkInteger, checkKeys, invalidOption, describeValue } from '../util/check-arguments';
import { checkCommonOptions, checkPath, COMMON_KEYS, type CommonSettings } from './common-options';
import { checkTriggers, type TriggerOptionSettings } from './trigger-options';

/** TracerOptions after validation, with the defaults filled in. */
export interface TracerSettings extends CommonSettings {
  /** Not validated here, because reading a handle may need the addon, which a disabled tracer must not load. */
  vulkan: unknown;
  output: string | undefined;
  triggers: TriggerOptionSettings | undefined;
  console: boolean;
  tracy: TracySettings | undefined;
  counters: readonly Counter[];
}

const KEYS = ['vulkan', ...COMMON_KEYS, 'output', 'triggers', 'console', 'tracy', 'counters'];

/** The options that need the native library, each with what to do instead. */
const NOT_WITH_WEBGPU = {
  vulkan: 'Make one tracer for each',
  counters: 'WebGPU does not show the sensors of a GPU',
};

export function checkOptions(given: unknown = {}): TracerSettings {
  const options = checkKeys('', given, KEYS);
  const common = checkCommonOptions(options, process.env.GPU_TRACER_ENABLED !== '0');
  const output = options.output === undefined ? undefined : checkPath('output', options.output);
  for (const [key, advice] of Object.entries(NOT_WITH_WEBGPU)) {
    if (options.webgpu !== undefined && options[key])
      throw new GpuTracerError(
        'ERR_INVALID_OPTION',
        `The option ${key} cannot be combined with webgpu. ${advice}.`,
      );
  }
  return {
    ...common,
    vulkan: options.vulkan,
    output,
    triggers: checkTriggers(options),
    console: checkBoolean('console', options.console, false),
    tracy: checkTracy(options.tracy),
    counters: checkCounters(options.counters),
  };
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
