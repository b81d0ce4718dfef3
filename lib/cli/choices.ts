// The flags that choose what a command reads of a trace, and how it adds that up.

import { KEY_NAMES } from '../query/keys';
import { MEASURE_NAMES } from '../query/measures';
import type { Dialect } from '../query/part/survey';
import { type Choices, readChoices } from '../trace/choices';

export const TABLE_FLAGS = {
  by: { value: 'KEY[,KEY]', help: `What shares a row. Default: name. Any of: ${KEY_NAMES.join(', ')}.` },
  measure: {
    value: 'NAME[,NAME]',
    help: `Also sum these for each row. Any of: ${MEASURE_NAMES.join(', ')}.`,
  },
};

export const PART_FLAGS = {
  from: {
    value: 'PLACE',
    help: 'Only the work submitted from this time or frame on, as in 1.5s or frame:10.',
  },
  to: { value: 'PLACE', help: 'Only the work submitted before this time, or up to the end of this frame.' },
  'skip-warmup': { help: 'Leave out the start, in which kernels run for the first time.' },
};

export const ZONE_FLAGS = {
  zone: { value: 'NAME', help: 'Only the work inside the zones or labels with this name.' },
  slowest: { help: 'Of those, only the one that took longest, apart from waiting for others.' },
};

const FLAG_DIALECT: Dialect = {
  code: 'ERR_USAGE',
  spell: (option) => `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
};

/** The last value of each flag counts. */
export function choicesOf(flags: Partial<Record<string, string[]>>): Choices {
  const [by, measure, filter, from, to, frameBudget, zone] = [
    'by',
    'measure',
    'filter',
    'from',
    'to',
    'frame-budget',
    'zone',
  ].map((name) => flags[name]?.at(-1));
  return readChoices(
    {
      by,
      measure,
      filter,
      from,
      to,
      frameBudget,
      zone,
      slowest: 'slowest' in flags,
      skipWarmup: 'skip-warmup' in flags,
    },
    FLAG_DIALECT,
  );
}
