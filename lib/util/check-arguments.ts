// Validates the arguments of public functions. The code behind them does not check the arguments again.

import { type ErrorCode, GpuTracerError } from './errors';
import { suggest } from './nearest';

/** Describes a value briefly, for an error message. */
export function describeValue(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 60));
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  return Array.isArray(value) ? `an array of ${value.length}` : 'an object';
}

export function invalid(
  what: string,
  value: unknown,
  expected: string,
  code: ErrorCode = 'ERR_INVALID_ARGUMENT',
): GpuTracerError {
  return new GpuTracerError(code, `${what} is ${describeValue(value)}. Pass ${expected}.`);
}

export function invalidOption(what: string, value: unknown, expected: string): GpuTracerError {
  return invalid(`The option ${what}`, value, expected, 'ERR_INVALID_OPTION');
}

export function checkFunction(what: string, value: unknown): void {
  if (typeof value !== 'function') throw invalid(what, value, 'a function');
}

/**
 * Checks that `value` is an object that has no keys other than `keys`. `what` is the name of a nested option, or
 * empty for the options object itself.
 */
export function checkKeys(what: string, value: unknown, keys: readonly string[]): Record<string, unknown> {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    const expected = `an object with any of ${keys.join(', ')}`;
    throw invalid(what ? `The option ${what}` : 'options', value, expected, 'ERR_INVALID_OPTION');
  }
  for (const key of Object.keys(value)) {
    if (keys.includes(key)) continue;
    const path = what ? `${what}.${key}` : key;
    throw new GpuTracerError('ERR_INVALID_OPTION', `There is no option "${path}". ${suggest(key, keys)}`);
  }
  return value as Record<string, unknown>;
}

export function checkBoolean(what: string, value: unknown, fallback: boolean): boolean {
  if (value === undefined) return fallback;
  if (typeof value !== 'boolean') throw invalidOption(what, value, 'true or false');
  return value;
}

export function checkInteger(what: string, value: unknown, min: number, max: number): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value;
  throw invalidOption(what, value, `a whole number from ${min} to ${max}`);
}

/** Checks one or more of the names `known`, as an array or with commas between them, and drops repeats. */
export function checkNames<Name extends string>(
  what: string,
  value: unknown,
  known: readonly Name[],
  code: ErrorCode = 'ERR_INVALID_OPTION',
): Name[] {
  const texts: unknown[] = Array.isArray(value) ? [...(value as unknown[])] : [value];
  if (texts.length === 0 || !texts.every((text) => typeof text === 'string'))
    throw invalid(what, value, `one of ${known.join(', ')}, or an array of those`, code);
  const names = texts.flatMap((text) => text.split(',')).map((name) => name.trim() as Name);
  const wrong = names.find((name) => !known.includes(name));
  if (wrong === undefined) return [...new Set(names)];
  throw new GpuTracerError(code, `${what} cannot be "${wrong}". ${suggest(wrong, known)}`);
}

export function closedError(): GpuTracerError {
  return new GpuTracerError('ERR_CLOSED', 'This tracer is closed. Make another with createGpuTracer().');
}
