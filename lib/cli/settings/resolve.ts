import { GpuTracerError } from '../../util/errors';
import { nearest, suggest } from '../../util/nearest';
import { BadValue } from '../../util/quantity';
import { ENTRIES, flagOf, type RunSettings, type Setting, VARIABLE_PREFIX, variableOf } from './table';

const KEYS = ENTRIES.map(([key]) => key);
const CONFIG_VARIABLE = variableOf('config');
/** The package's environment variables that are not settings of `gpu-tracer run`. */
const OTHER_VARIABLES = /^GPU_TRACER_(ENABLED|CORE|CUPTI|SYSFS|SUITE|(RUN|TEST)_\w+)$/;

const invalid = (message: string): GpuTracerError => new GpuTracerError('ERR_INVALID_OPTION', message);

function read(setting: Setting<unknown>, where: string, given: unknown): unknown {
  try {
    return setting.read(given);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    throw invalid(`${where} cannot be ${JSON.stringify(given).slice(0, 100)}. ${error.message}`);
  }
}

/** In a variable, 0 and 1 mean off and on by convention, even for a setting whose flag would read them as numbers. */
function fromVariable({ optional }: Setting<unknown>, value = ''): string | undefined {
  if (optional && /^[01]$/.test(value)) return `${value === '1'}`;
  return value || undefined;
}

/**
 * Throws for a variable that looks like a misspelt setting. Other unknown ones only get a warning, because they may
 * be meant for another release.
 */
function checkVariables(env: NodeJS.ProcessEnv, warn: (text: string) => void): void {
  const known = [...KEYS.map(variableOf), CONFIG_VARIABLE];
  const stem = (name: string): string => name.slice(VARIABLE_PREFIX.length);
  for (const name of Object.keys(env)) {
    if (!name.startsWith(VARIABLE_PREFIX) || known.includes(name) || OTHER_VARIABLES.test(name)) continue;
    const meant = nearest(stem(name), known.map(stem), 2);
    if (meant) throw invalid(`There is no variable ${name}. Did you mean ${VARIABLE_PREFIX}${meant}?`);
    warn(`The variable ${name} is not a setting of this release, and is ignored.`);
  }
}

function checkedConfig(path: string): Record<string, unknown> {
  // The parser is loaded only when there is a config file, so that it does not delay the start of every command.
  const { readConfigFile } = require('./config-file') as typeof import('./config-file');
  const config = readConfigFile(path);
  const unknown = Object.keys(config).find((key) => !(KEYS as string[]).includes(key));
  if (unknown === undefined) return config;
  throw invalid(`There is no setting ${JSON.stringify(unknown)} in ${path}. ${suggest(unknown, KEYS)}`);
}

/**
 * Combines the settings. Flags override variables, which override the config file. A bad value is an error even if it
 * is overridden.
 */
export function resolveSettings(
  flags: Partial<Record<string, string[]>>,
  env: NodeJS.ProcessEnv,
  warn: (text: string) => void,
  isPage = false,
): RunSettings {
  checkVariables(env, warn);
  const path = flags.config?.at(-1) ?? env[CONFIG_VARIABLE];
  const config = path ? checkedConfig(path) : {};
  const entries = ENTRIES.map(([key, setting]) => {
    const flag = setting.repeats ? flags[flagOf(key)] : flags[flagOf(key)]?.at(-1);
    if (flag !== undefined && setting.only === (isPage ? 'command' : 'page'))
      throw invalid(
        `--${flagOf(key)} is for a ${setting.only}, and has no effect on a ${isPage ? 'page' : 'command'}. Leave it out.`,
      );
    const sources: [string, unknown][] = [
      [`--${flagOf(key)}`, flag === '' ? 'true' : flag],
      [variableOf(key), fromVariable(setting, env[variableOf(key)])],
      [`"${key}" in ${path}`, config[key]],
      [key, isPage && key === 'detail' ? 'draw' : setting.default],
    ];
    const values = sources.flatMap(([where, given]) =>
      given === undefined ? [] : [read(setting, where, given)],
    );
    return [key, values[0]];
  });
  const settings = Object.fromEntries(entries) as RunSettings;

  // A flag that depends on another is an error without it. A variable or a config key is not, because it may be meant
  // for other invocations.
  const needs = (flag: string, other: string, met: unknown): void => {
    if (flags[flag] && !met) throw invalid(`--${flag} has no effect by itself. Add --${other}.`);
  };
  needs('wait', 'tracy', settings.tracy !== false || !settings.wait);
  const seesKernels = settings.names && (settings.detail === 'dispatch' || settings.detail === 'draw');
  for (const flag of ['stacks', 'shaders'] as const) {
    if (flags[flag] && settings[flag] && !seesKernels)
      throw invalid(
        `--${flag} describes single kernels. Use --detail dispatch or draw, and leave out --no-names.`,
      );
  }
  const hasLimit = typeof settings.overhead === 'number';
  if (flags.overhead && hasLimit && settings.detail !== 'dispatch' && settings.detail !== 'draw')
    throw invalid('--overhead limits how many dispatches are timed. Use --detail dispatch or draw.');
  for (const flag of ['browser', 'browser-arg', 'headless'])
    if (flags[flag] && settings.attach)
      throw invalid(`--${flag} is for a browser that is started. Leave out --attach.`);
  needs('reload', 'attach', settings.attach);
  needs('tracy-host', 'tracy', settings.tracy !== false);
  needs('keep', 'max-size', settings.maxSize);
  for (const limit of ['folder', 'size', 'files', 'interval'])
    needs(`trigger-${limit}`, 'trigger', settings.trigger);
  needs('counter-rate', 'counters', settings.counters.length);
  return settings;
}
