import type { Flag } from '../command';
import { ENTRIES, flagOf, type Setting } from './table';
import { flagList } from './values';

function flagFor({ value, optional, short, read, help, default: usual }: Setting<unknown>): Flag {
  const negatable = !value || optional;
  const shown = usual && usual !== 'false' ? ` Default: ${usual}.` : '';
  return { value, optional, short, negatable, takesFlags: read === flagList, help: help + shown };
}

/** The flag of each setting, by its name. */
export const SETTING_FLAGS: Record<string, Flag> = Object.fromEntries(
  ENTRIES.map(([key, setting]) => [flagOf(key), flagFor(setting)]),
);
