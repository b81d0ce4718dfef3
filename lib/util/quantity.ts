// Reads numbers with units, as people type them.

/** Thrown by a parser. Its message is only the advice, and the code that catches it adds where the value came from. */
export class BadValue extends Error {}

export type Parser<T> = (given: unknown) => T;

/** A value as text. An array, an object or null gives the empty string, which no parser accepts. */
export function wordOf(given: unknown): string {
  return typeof given === 'object' ? '' : `${given as string | number | boolean}`.trim();
}

/** Parses a number from `min` to `max`, with an optional unit. `units` maps each unit, in lower case, to its scale. */
export function quantity(
  units: Record<string, number>,
  min: number,
  max: number,
  what: string,
): Parser<number> {
  const scales = new Map([['', 1], ...Object.entries(units)]);
  return (given) => {
    const [, digits, unit] =
      /^((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*([a-z]*|%)$/.exec(wordOf(given).toLowerCase()) ?? [];
    const value = Number(digits) * (scales.get(unit) ?? NaN);
    if (value >= min && value <= max) return value;
    throw new BadValue(`Give ${what}.`);
  };
}
