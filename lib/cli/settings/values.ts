// Parsers for the values of settings. A value comes as text from a flag or a variable, or as JSON from the config
// file.

import { suggest } from '../../util/nearest';
import { BadValue, type Parser, quantity, wordOf } from '../../util/quantity';
import type { TriggerLimits } from '../../flight-recorder/triggers';
import { frameBudget } from '../../trace/choices';
import { type Counter, COUNTERS, OVERHEAD_RANGE } from '../../format/records';

const YES = ['true', 'yes', 'on', '1'];
const NO = ['false', 'no', 'off', '0'];

function yesOrNo(given: unknown): boolean | undefined {
  const word = wordOf(given).toLowerCase();
  return YES.includes(word) || (NO.includes(word) ? false : undefined);
}

export const toggle: Parser<boolean> = (given) => {
  const value = yesOrNo(given);
  if (value === undefined) throw new BadValue(suggest(wordOf(given), ['true', 'false']));
  return value;
};

export function text(what: string): Parser<string> {
  return (given) => {
    // Control characters are refused because in JSON they usually come from a Windows path with single backslashes.
    if (typeof given === 'string' && given.trim() && !/\p{Cc}/u.test(given)) return given;
    throw new BadValue(`Give ${what}.`);
  };
}

export function choice<T extends string>(choices: readonly T[]): Parser<T> {
  return (given) => {
    const word = wordOf(given);
    const found = choices.find((each) => each.toLowerCase() === word.toLowerCase());
    if (found === undefined) throw new BadValue(suggest(word, choices));
    return found;
  };
}

/** Parses one or more of `all`, as an array or with commas between them. */
export function choices<T extends string>(all: readonly T[]): Parser<readonly T[]> {
  return (given) => (Array.isArray(given) ? given : wordOf(given).split(',')).map(choice(all));
}

/** Parses flags of another program: an array of them, or one text with spaces between them. */
export const flagList: Parser<readonly string[]> = (given) => {
  const list = (Array.isArray(given) ? given : wordOf(given).split(/\s+(?=--)/)).map(text('a flag'));
  if (list.every((flag) => flag.startsWith('--'))) return list;
  throw new BadValue('Give a flag of the browser, such as --window-size=1920,1080.');
};

export function wholeNumber(min: number, max: number): Parser<number> {
  return (given) => {
    const value = /^\d+$/.test(wordOf(given)) ? Number(given) : NaN;
    if (value >= min && value <= max) return value;
    throw new BadValue(`Give a whole number from ${min} to ${max}.`);
  };
}

/** Parses triggers: an array of them, or one text with commas between them. A name may hold commas too. */
export const triggerList: Parser<TriggerLimits> = (given) => {
  const limits = {
    namedZonesNs: new Map<string, number>(),
    zoneNs: Infinity,
    frameNs: Infinity,
    deviceLost: true,
  };
  for (const trigger of [given]
    .flat()
    .flatMap((each) => wordOf(each).split(/\s*,\s*(?=zone[:=\s]|frame[=\s]|device-lost)/))) {
    const [, type, name, time] = /^(frame|zone)(?::(.+?))?\s*=([^=]+)$/s.exec(trigger) ?? [];
    if (type === 'zone' && name) limits.namedZonesNs.set(name, frameBudget(time));
    else if (type && !name) limits[type === 'zone' ? 'zoneNs' : 'frameNs'] = frameBudget(time);
    else if (trigger !== 'device-lost')
      throw new BadValue('Give zone=50ms, zone:NAME=50ms, frame=33ms or device-lost.');
  }
  return limits;
};

/** Parses "all", a boolean, or a list of counter names. */
export const counters: Parser<readonly Counter[]> = (given) => {
  const all = wordOf(given) === 'all' || yesOrNo(given);
  if (all !== undefined) return all ? COUNTERS : [];
  return choices(COUNTERS)(given);
};

const percent = quantity(
  { '%': 1 },
  ...OVERHEAD_RANGE,
  `auto, off, or a number of per cent, from ${OVERHEAD_RANGE.join(' to ')}`,
);

/** Parses a limit on the cost of tracing. 0 is refused, because it could mean no limit or no cost. */
export const overhead: Parser<number | 'auto' | 'off'> = (given) => {
  const word = wordOf(given).toLowerCase();
  if (word !== '0' && NO.includes(word)) return 'off';
  return word === 'auto' ? word : percent(given);
};

/** Parses a port or a boolean. A number is always a port, even 0 or 1. */
export const portOrToggle: Parser<number | boolean> = (given) => {
  const word = wordOf(given);
  const value = /^\d+$/.test(word) ? Number(word) : yesOrNo(given);
  if (value === undefined || Number(value) > 65535) throw new BadValue('Give a port from 0 to 65535.');
  return value;
};
