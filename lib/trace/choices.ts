// Checks what a question about a trace may choose. The options of a Trace and the flags of the commands both come here.

import type { ReportChoices } from '../analysis/report';
import { KEY_NAMES } from '../query/keys';
import { MEASURE_NAMES, measuresFor } from '../query/measures';
import type { Dialect, PartRequest, Position } from '../query/part/survey';
import { checkBoolean, checkNames, invalid } from '../util/check-arguments';
import { GpuTracerError } from '../util/errors';
import type { ZoneRequest } from './select-zones';
import { BadValue, type Parser, quantity } from '../util/quantity';

export const OPTION_DIALECT: Dialect = {
  code: 'ERR_INVALID_OPTION',
  spell: (option) => `the option ${option}`,
};

export interface Choices extends ReportChoices {
  /** Undefined for the whole trace. */
  readonly part?: PartRequest;
  /** Undefined for the work of all zones. */
  readonly zone?: ZoneRequest;
}

const NANOSECONDS = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 60e9, min: 60e9, h: 3600e9 };

/** A number without a unit counts `bareNs`. The micro sign is allowed, because reports print it. */
function nanoseconds(bareNs: number, min: number, what: string): Parser<number> {
  const read = quantity({ ...NANOSECONDS, '': bareNs }, min, Number.MAX_SAFE_INTEGER, what);
  return (given) => Math.round(read(typeof given === 'string' ? given.replace(/[µμ]/, 'u') : given));
}

const placeInTrace = nanoseconds(
  1e9,
  0,
  'a time such as 2.5 (seconds) or 250ms, or a frame such as frame:10',
);

/** It needs a unit, because 16.7 would mean seconds in every other place. */
export const frameBudget = nanoseconds(NaN, 1, 'a time with its unit, such as 16.7ms');

function isReversed(from: Position, to: Position): boolean {
  if ('frame' in from) return 'frame' in to && from.frame > to.frame;
  return 'timeNs' in to && from.timeNs >= to.timeNs;
}

/** `given` has the options by their names in a Trace's methods. Any others in it are ignored. */
export function readChoices(given: Record<string, unknown>, dialect: Dialect): Choices {
  const { code } = dialect;
  const subject = (option: string): string => dialect.spell(option).replace(/^t/, 'T');
  const timeOf = (option: string, parse: Parser<number>): number => {
    const value = given[option];
    if (typeof value !== 'string' && typeof value !== 'number')
      throw invalid(subject(option), value, 'a time such as "250ms"', code);
    try {
      return parse(value);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      throw new GpuTracerError(code, `${subject(option)} cannot be "${value}". ${error.message}`);
    }
  };
  const [from, to] = ['from', 'to'].map((option): Position | undefined => {
    if (given[option] === undefined) return undefined;
    const text = `${given[option] as string | number}`;
    const [, frame] = /^\s*frames?[\s:=]*(\d+)\s*$/i.exec(text) ?? [];
    return frame ? { text, frame: Number(frame) } : { text, timeNs: timeOf(option, placeInTrace) };
  });
  if (to && 'timeNs' in to && to.timeNs === 0)
    throw new GpuTracerError(code, `${subject('to')} cannot be 0. Give a later time.`);
  if (from && to && isReversed(from, to)) {
    const toName = dialect.spell('to');
    throw new GpuTracerError(
      code,
      `${subject('from')} ${from.text} is not before ${toName} ${to.text}. Give a later time to ${toName}.`,
    );
  }

  const { by = 'name', measure, filter = '' } = given;
  if (typeof filter !== 'string') throw invalid(subject('filter'), filter, 'a text', code);
  const skipWarmup = checkBoolean('skipWarmup', given.skipWarmup, false);
  const { zone: name } = given;
  const slowest = checkBoolean('slowest', given.slowest, false);
  if (name !== undefined && (typeof name !== 'string' || name === ''))
    throw invalid(subject('zone'), name, "a zone's name", code);
  if (slowest && !name)
    throw new GpuTracerError(
      code,
      `${subject('slowest')} chooses among the zones of one name. Add ${dialect.spell('zone')}.`,
    );
  if (name && given.frameBudget !== undefined)
    throw new GpuTracerError(
      code,
      `${subject('zone')} leaves out the frames. Leave out ${dialect.spell('frameBudget')}.`,
    );
  return {
    zone: name ? { name, slowest, dialect } : undefined,
    by: checkNames(subject('by'), by, KEY_NAMES, code),
    measures: measuresFor(
      measure === undefined ? [] : checkNames(subject('measure'), measure, MEASURE_NAMES, code),
    ),
    filter,
    frameBudgetNs: given.frameBudget === undefined ? undefined : timeOf('frameBudget', frameBudget),
    part: from || to || skipWarmup ? { from, to, skipWarmup, dialect } : undefined,
  };
}
