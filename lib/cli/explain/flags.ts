// The values of the flags of `explain` and `tune`.

import type { Settings } from '../../replay/variants';
import { BadValue, type Parser, quantity } from '../../util/quantity';
import { printable } from '../../util/text';
import { usageError } from '../command';

export const SET_FLAGS = {
  set: {
    value: 'NAME=1,2,4',
    help: 'Try each of these values for an override or a constant. It may be repeated.',
  },
  workgroups: {
    value: 'X[,Y[,Z]]',
    help: "A variant's numbers of workgroups, as expressions of WGSL, such as N/TILE.",
  },
};

/** A literal of WGSL, with any suffix. */
const NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)[uifh]?$|^(0x[\da-f]+)[ui]?$/i;

export function valueOf<T>(flag: string, given: string | undefined, read: Parser<T>): T | undefined {
  try {
    return given === undefined ? undefined : read(given);
  } catch (error) {
    throw error instanceof BadValue
      ? usageError(`--${flag} cannot be "${printable(given!)}". ${error.message}`)
      : error;
  }
}

export const nthOf = (given: string | undefined): number | undefined =>
  valueOf('nth', given, (text) =>
    quantity({}, 1, 2 ** 53, 'a whole number from 1 on')(/^\d+$/.test(text as string) ? text : ''),
  );

function numberOf(word: string): number {
  const [, decimal, hexadecimal] = NUMBER.exec(word) ?? [];
  const value =
    word === 'true' || word === 'false' ? Number(word === 'true') : Number(decimal ?? hexadecimal);
  if (!Number.isFinite(value)) throw new BadValue('Give a name and its values, as in TILE=8,16,32.');
  return value;
}

export function settingsOf(given: readonly string[] = []): Settings {
  const settings = new Map<string, number[]>();
  for (const text of given) {
    const [, name, list = ''] = /^\s*([^\s=]+)\s*=(.*)$/s.exec(text) ?? [];
    const values = valueOf('set', text, () =>
      list
        .trim()
        .split(/\s*,\s*|\s+/)
        .map(numberOf),
    )!;
    settings.set(name, [...new Set([...(settings.get(name) ?? []), ...values])]);
  }
  return settings;
}
